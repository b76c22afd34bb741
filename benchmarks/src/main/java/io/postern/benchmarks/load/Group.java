package io.postern.benchmarks.load;

import java.util.Locale;

/** Workloads that are chosen, timed and shown together. */
public enum Group {
  MAIN(3, 2),
  LATENCY(2, 4),
  REPLICATED(3, 3),
  AMQP(3, 2),
  WIDE(1.5, 2),
  FEATURES(0.5, 1),
  FOOTPRINT(0, 0);

  private final double warmUpS;
  private final double measuredS;

  Group(double warmUpS, double measuredS) {
    this.warmUpS = warmUpS;
    this.measuredS = measuredS;
  }

  /** The default warm-up of a workload's first round. */
  public double warmUpS() {
    return warmUpS;
  }

  /** The default time for which a round is measured. */
  public double measuredS() {
    return measuredS;
  }

  /** Whether its figures are messages a second. In the other groups, less is better. */
  public boolean countsMessages() {
    return this != LATENCY && this != FOOTPRINT;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
