package io.postern.jms.client;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** A condition that threads wait on. The {@link ConnectionLock} guards it. */
final class Signal {
  private final ConnectionLock lock;
  private final List<Thread> waiting = new ArrayList<>(2);

  Signal(ConnectionLock lock) {
    this.lock = lock;
  }

  /** Registers this thread, so that the next {@link #wakeAll} ends its next park. */
  void addWaiter() {
    Thread thread = Thread.currentThread();
    if (!waiting.contains(thread)) {
      waiting.add(thread);
    }
    lock.addWaiter();
  }

  void wakeAll() {
    while (!waiting.isEmpty()) {
      lock.wake(waiting.remove(waiting.size() - 1));
    }
  }

  /** Waits, through any interrupt, for a condition that is tested under the lock. */
  void await(BooleanSupplier condition) {
    lock.parkUntil(() -> testOrAddWaiter(condition), () -> {});
  }

  private boolean testOrAddWaiter(BooleanSupplier condition) {
    synchronized (lock) {
      if (condition.getAsBoolean()) {
        return true;
      }
      addWaiter();
      return false;
    }
  }
}
