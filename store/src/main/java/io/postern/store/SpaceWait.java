package io.postern.store;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** How writers wait out a full disk, until their owner stops. Any thread may call it. */
public final class SpaceWait {
  private static final long PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(100);

  private volatile boolean stopped;

  /** Waits a moment, and says whether to try the write again. */
  public boolean pause() {
    if (stopped || Thread.currentThread().isInterrupted()) {
      return false;
    }
    LockSupport.parkNanos(PAUSE_NS);
    return true;
  }

  /** Makes this and every later wait fail, so that the writers' threads can be stopped. */
  public void stop() {
    stopped = true;
  }
}
