package io.postern.benchmarks.load;

/** The driver's part of a workload. It throws rather than give a figure for a faulty delivery. */
public interface Load {
  Measurement run(Trial trial) throws Exception;

  /** Whether the server's journal can bear on the figure. */
  default boolean persistent() {
    return true;
  }
}
