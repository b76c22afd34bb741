package io.postern.manager.turn;

import org.jspecify.annotations.Nullable;

/**
 * A reusable timer for one task. One instance must always use the same clock, wall or monotonic.
 * Owned by the core's thread.
 */
public final class ResettableTimer {
  private final Scheduler scheduler;
  private final Runnable task;
  private Scheduler.@Nullable Timer timer;
  private long atMs = Long.MAX_VALUE;

  public ResettableTimer(Scheduler scheduler, Runnable task) {
    this.scheduler = scheduler;
    this.task = task;
  }

  /** Makes sure that the task runs by this time of the wall clock. An earlier setting stands. */
  public void scheduleBy(long latestMs) {
    if (latestMs < atMs) {
      cancel();
      atMs = latestMs;
      timer = scheduler.at(atMs, this::fire);
    }
  }

  /** Makes sure that the task runs within this time. An earlier setting stands. */
  public void scheduleWithin(long delayMs) {
    long latestMs = scheduler.monotonicMs() + delayMs;
    if (latestMs < atMs) {
      cancel();
      atMs = latestMs;
      timer = scheduler.after(delayMs, this::fire);
    }
  }

  public boolean isSet() {
    return timer != null;
  }

  public void cancel() {
    if (timer != null) {
      timer.cancel();
      timer = null;
      atMs = Long.MAX_VALUE;
    }
  }

  private void fire() {
    cancel();
    task.run();
  }
}
