package io.postern.jms.client;

import io.postern.transport.net.Transport;
import io.postern.transport.net.WaitStrategy;
import jakarta.jms.JMSException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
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
  void parkInterruptibly(long nanos) throws JMSException {
    if (Thread.currentThread().isInterrupted()) {
      throw Errors.caused(
          new JMSException("The thread was interrupted while it waited; the call had no effect"),
          new InterruptedException());
    }
    park(nanos);
  }

  /** Parks, through any interrupt, until a condition holds. */
  void parkUntil(BooleanSupplier condition) {
    boolean interrupted = false;
    while (!condition.getAsBoolean()) {
      waitStrategy.park(WaitStrategy.FOREVER, condition);
      interrupted |= Thread.interrupted();
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Collects wake-ups in a list, or with null stops doing so. The reading thread unparks them after
   * leaving the lock, so that a woken thread finds the whole batch and a free lock.
   */
  void deferWakeupsTo(@Nullable List<Thread> threads) {
    deferredWakeups = threads;
  }

  void wake(Thread thread) {
    waiters.remove(thread);
    if (deferredWakeups != null) {
      deferredWakeups.add(thread);
    } else {
      unpark(thread);
    }
  }

  void unpark(Thread thread) {
    waitStrategy.unpark(thread);
  }
}
