package io.postern.jms.client;

import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The threads that wait for some change. The connection's {@link Monitor} guards it. */
final class Signal {
  static final long FOREVER = Long.MAX_VALUE;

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
  }

  void raise() {
    while (!waiting.isEmpty()) {
      monitor.wake(waiting.remove(waiting.size() - 1));
    }
  }

  /** Waits, through any interrupt, for a condition that is tested under the monitor. */
  void await(BooleanSupplier condition) {
    boolean interrupted = false;
    while (!holdsOrEnlists(condition)) {
      LockSupport.park(this);
      interrupted |= Thread.interrupted();
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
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

  /** Parks, outside the monitor. It may return early, so the caller looks again. */
  static void park(long nanos) throws JMSException {
    if (Thread.currentThread().isInterrupted()) {
      throw Errors.caused(
          new JMSException("The thread was interrupted while it waited; the call had no effect"),
          new InterruptedException());
    }
    if (nanos == FOREVER) {
      LockSupport.park();
    } else {
      LockSupport.parkNanos(nanos);
    }
  }
}
