package io.postern.benchmarks.load;

/** How a server is started. Workloads with the same setup share a server and a driver. */
public enum Setup {
  PLAIN,
  TLS,
  IN_VM,
  /** Each sync and each round trip take a millisecond longer. */
  SLOW,
  SMALL_HEAP,
  /** The server has had no load. */
  FRESH,
  /** The server is killed and started again. */
  RESTARTED
}
