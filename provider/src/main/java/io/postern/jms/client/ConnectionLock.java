package io.postern.jms.client;

import io.postern.transport.net.Transport;
import io.postern.transport.net.WaitStrategy;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The one lock of a connection. No thread blocks or runs application code while holding it: a
 * thread registers with a {@link Signal}, leaves the lock and parks.
 */
final class ConnectionLock {
  private final Set<Thread> waiters = new HashSet<>();
  private final BooleanSupplier isWoken = this::isWoken;
  private volatile WaitStrategy waitStrategy = WaitStrategy.PLAIN;
  private @Nullable List<Thread> deferredWakeups;

  /** Makes threads park through this transport, which may let a waiting thread read the socket. */
  void waitOn(Transport latest) {
    waitStrategy = latest.waitStrategy();
  }

  /** Notes, under the lock, that this thread is about to park. */
  void addWaiter() {
    waiters.add(Thread.currentThread());
  }

  private synchronized boolean isWoken() {
    return !waiters.contains(Thread.currentThread());
  }

  /** Parks, outside the lock. It may return early, so the caller checks its condition again. */
  void park(long nanos) {
    waitStrategy.park(nanos, isWoken);
  }

  /** As {@link #park}, but throws if interrupted. It is for calls that have had no effect yet. */
  void parkInterruptibly(long nanos) {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException();
    }
    park(nanos);
  }

  /** Parks, through any interrupt, until a condition holds. Each interrupt runs a task. */
  void parkUntil(BooleanSupplier condition, Runnable onInterrupt) {
    boolean interrupted = false;
    while (!condition.getAsBoolean()) {
      waitStrategy.park(WaitStrategy.FOREVER, condition);
      if (Thread.interrupted()) {
        interrupted = true;
        onInterrupt.run();
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Runs a step under the lock, and unparks the threads that it woke after leaving the lock. So a
   * woken thread finds the whole of a batch of frames, and a free lock.
   *
   * @param toWake an empty list for this call to use
   */
  void runThenWake(Runnable step, List<Thread> toWake) {
    synchronized (this) {
      deferredWakeups = toWake;
      try {
        step.run();
      } finally {
        deferredWakeups = null;
      }
    }
    for (Thread thread : toWake) {
      // A waiter that is reading the socket itself is awake already.
      if (!thread.equals(Thread.currentThread())) {
        waitStrategy.unpark(thread);
      }
    }
    toWake.clear();
  }

  void wake(Thread thread) {
    waiters.remove(thread);
    if (deferredWakeups != null) {
      deferredWakeups.add(thread);
    } else {
      waitStrategy.unpark(thread);
    }
  }
}
