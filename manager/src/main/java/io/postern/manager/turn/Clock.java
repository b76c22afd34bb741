package io.postern.manager.turn;

/** The two clocks. A simulation replaces them. */
public interface Clock {
  /** The wall clock. */
  long nowMs();

  /** The monotonic clock. */
  default long nowNs() {
    return nowMs() * 1_000_000;
  }
}
