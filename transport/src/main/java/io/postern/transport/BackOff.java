package io.postern.transport;

/** Exponential back-off. The caller counts the failures, and does the waiting. */
public final class BackOff {
  private BackOff() {}

  /** The delay after so many failures in a row: it doubles with each after the first, to a cap. */
  public static long delayMs(long firstMs, int failures, long capMs) {
    return Math.min(capMs, firstMs << Math.min(failures - 1, 30));
  }
}
