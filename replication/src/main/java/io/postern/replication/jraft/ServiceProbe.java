package io.postern.replication.jraft;

import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Tells when the thread that serves clients is stuck, by giving it one empty task at a time. A
 * thread that comes back was only busy, and the same work may await every leader. So the limit then
 * doubles, until the work fits. Any thread may call it.
 */
final class ServiceProbe {
  private static final long FIRST_LIMIT_NS = StallTimer.STALL_NS;

  /** After this long without a slow answer, the first limit applies again. */
  private static final long FORGET_NS = TimeUnit.HOURS.toNanos(1);

  private final Executor service;
  private final LongSupplier clock;
  private long limitNs = FIRST_LIMIT_NS;
  private long sentNs;
  private long lastSlowNs;
  private boolean waiting;

  ServiceProbe(Executor service, LongSupplier clock) {
    this.service = service;
    this.clock = clock;
  }

  /** Gives the thread a task, unless it has yet to run the last. */
  synchronized void send() {
    if (!waiting) {
      waiting = true;
      sentNs = clock.getAsLong();
      if (sentNs - lastSlowNs > FORGET_NS) {
        limitNs = FIRST_LIMIT_NS;
      }
      service.execute(this::answered);
    }
  }

  private synchronized void answered() {
    if (isStalled()) {
      limitNs *= 2;
    }
    long nowNs = clock.getAsLong();
    if (nowNs - sentNs > FIRST_LIMIT_NS) {
      lastSlowNs = nowNs;
    }
    waiting = false;
  }

  synchronized boolean isStalled() {
    return waiting && clock.getAsLong() - sentNs > limitNs;
  }
}
