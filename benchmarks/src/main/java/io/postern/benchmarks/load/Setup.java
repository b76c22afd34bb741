package io.postern.benchmarks.load;

/** How a server is started. Workloads with the same setup share a server and a driver. */
public enum Setup {
  PLAIN,
  /** Each sync takes 500 µs longer. */
  SLOW_DISK,
  REPLICATED_SLOW_DISK,
  /** The driver uses Qpid JMS. */
  AMQP,
  TLS,
  IN_VM,
  /** The slow disk, and each round trip takes a millisecond longer. */
  SLOW_LINK,
  SMALL_HEAP,
  /** The server starts with {@link Features#OBJECTS}. */
  SCRIPTED,
  SCRIPTED_IN_VM,
  REPLICATED,
  /** The server has had no load. */
  FRESH,
  /** The server is killed and started again. */
  RESTARTED;

  public boolean hasSlowDisk() {
    return this == SLOW_DISK || this == REPLICATED_SLOW_DISK || this == SLOW_LINK;
  }

  public boolean isReplicated() {
    return this == REPLICATED || this == REPLICATED_SLOW_DISK;
  }

  public boolean isInVm() {
    return this == IN_VM || this == SCRIPTED_IN_VM;
  }

  public boolean isScripted() {
    return this == SCRIPTED || this == SCRIPTED_IN_VM;
  }

  /**
   * How many times the usual warm-up its JVMs get. Some have more to compile, and the features have
   * little warm-up of their own.
   */
  public int warmUps() {
    return switch (this) {
      case FRESH -> 0;
      case AMQP, SCRIPTED, SCRIPTED_IN_VM -> 2;
      case TLS, REPLICATED, REPLICATED_SLOW_DISK -> 3;
      default -> 1;
    };
  }
}
