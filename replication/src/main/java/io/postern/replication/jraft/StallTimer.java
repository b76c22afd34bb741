package io.postern.replication.jraft;

import java.util.concurrent.TimeUnit;

/** Tells when a call has waited for seconds. Any thread may ask. */
final class StallTimer {
  static final long STALL_NS = TimeUnit.SECONDS.toNanos(5);

  private volatile long beganNs;
  private volatile boolean running;

  void begin() {
    beganNs = System.nanoTime();
    running = true;
  }

  void end() {
    running = false;
  }

  boolean isStalled() {
    return running && System.nanoTime() - beganNs > STALL_NS;
  }
}
