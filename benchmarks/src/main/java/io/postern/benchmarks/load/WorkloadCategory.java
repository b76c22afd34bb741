package io.postern.benchmarks.load;

import java.util.Locale;

/** The table that a workload belongs in. */
public enum WorkloadCategory {
  MAIN,
  WIDE,
  LATENCY,
  FOOTPRINT;

  /** Whether its figures are messages a second. In the other categories, less is better. */
  public boolean countsMessages() {
    return this == MAIN || this == WIDE;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
