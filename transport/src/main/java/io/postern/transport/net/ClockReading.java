package io.postern.transport.net;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

/**
 * One reading of a queue manager's clock. It is advanced by the monotonic clock, so it does not
 * depend on this machine's wall clock.
 */
public final class ClockReading {
  /** How long a reading is trusted, since the queue manager's clock may be stepped. */
  private static final long FRESH_MS = 2000;

  /** Allows for clocks that tick coarsely. */
  private static final long TOLERANCE_MS = 20;

  private final long managerMs;
  private final long askedNs;
  private final long answeredNs = System.nanoTime();
  private final long localMs = System.currentTimeMillis();

  /** Takes the answer, just received, to a request that was sent at {@code askedNs}. */
  public ClockReading(long managerMs, long askedNs) {
    this.managerMs = managerMs;
    this.askedNs = askedNs;
  }

  /** The queue manager's time: the local wall clock, unless the reading shows that to be wrong. */
  public long nowMs() {
    long local = System.currentTimeMillis();
    long nowNs = System.nanoTime();
    long earliest = managerMs + NANOSECONDS.toMillis(nowNs - answeredNs);
    long latest = managerMs + NANOSECONDS.toMillis(nowNs - askedNs);
    if (local < earliest - TOLERANCE_MS) {
      return earliest;
    }
    return local > latest + TOLERANCE_MS ? latest : local;
  }

  /** A time that the queue manager's clock has certainly reached. */
  public long earliestMs() {
    return managerMs + ageMs();
  }

  /**
   * False once the reading is old or the local wall clock has stepped, since the queue manager's
   * may have stepped too.
   */
  public boolean isFresh() {
    long ageMs = ageMs();
    return ageMs < FRESH_MS
        && Math.abs(System.currentTimeMillis() - localMs - ageMs) <= TOLERANCE_MS;
  }

  private long ageMs() {
    return NANOSECONDS.toMillis(System.nanoTime() - answeredNs);
  }
}
