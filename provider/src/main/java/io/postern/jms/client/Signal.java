package io.postern.jms.client;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The threads that wait for some change. The connection's {@link Monitor} guards it. */
final class Signal {
  private final Monitor monitor;
  private final List<Thread> waiting = new ArrayList<>(2);

  Signal(Monitor monitor) {
    this.monitor = monitor;
  }

  /** Has the next {@link #raise} end this thread's next park. */
  void enlist() {
    Thread thread = Thread.currentThread();
    if (!waiting.contains(thread)) {
      waiting.add(thread);
    }
    monitor.enlist();
  }

  void raise() {
    while (!waiting.isEmpty()) {
      monitor.wake(waiting.remove(waiting.size() - 1));
    }
  }

  /** Waits, through any interrupt, for a condition that is tested under the monitor. */
  void await(BooleanSupplier condition) {
    monitor.parkUntil(() -> holdsOrEnlists(condition));
  }

  private boolean holdsOrEnlists(BooleanSupplier condition) {
    synchronized (monitor) {
      if (condition.getAsBoolean()) {
        return true;
      }
      enlist();
      return false;
    }
  }
}
