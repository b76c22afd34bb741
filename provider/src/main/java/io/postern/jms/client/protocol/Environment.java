package io.postern.jms.client.protocol;

import java.util.UUID;

/** All that the client's state machines know of their process. The simulation has its own. */
public interface Environment {
  /** The monotonic clock. */
  long nowNs();

  /** This machine's wall clock, which may be wrong. */
  long wallClockMs();

  UUID newId();

  /** Identifies who makes the present call, for rules that depend on that. It is only compared. */
  Object caller();

  PrefetchWindow.Budget prefetchBudget();

  /** Runs a task later, as one call on the state machine, and flushes what it wrote. */
  void schedule(Runnable task, long delayMs);

  /** Logs later, because an appender is application code, and may block or call this client. */
  void warn(String format, Object... arguments);

  void info(String format, Object... arguments);
}
