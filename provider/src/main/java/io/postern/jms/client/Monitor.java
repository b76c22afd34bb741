package io.postern.jms.client;

import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The one lock of a connection. Nobody blocks or runs application code while holding it: a thread
 * enlists with a {@link Signal}, leaves the lock and parks.
 */
final class Monitor {
  private @Nullable List<Thread> postponed;

  /**
   * Collects wake-ups in a list, or with null stops doing so. The link's thread makes them after it
   * leaves the lock, so that a woken thread finds the whole batch, and the lock free.
   */
  void postponeInto(@Nullable List<Thread> threads) {
    postponed = threads;
  }

  void wake(Thread thread) {
    if (postponed != null) {
      postponed.add(thread);
    } else {
      LockSupport.unpark(thread);
    }
  }
}
