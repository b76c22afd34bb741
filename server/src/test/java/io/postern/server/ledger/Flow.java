package io.postern.server.ledger;

/** Messages that flow on threads of their own, and are checked as they arrive. */
interface Flow extends AutoCloseable {
  /** How many have arrived and been checked. */
  long received();

  /** When the latest call began that the queue manager has confirmed as durable. */
  long lastConfirmedCallNs();

  /** Throws what a thread has found wrong, if any has. */
  void check() throws Exception;

  /** Stops sending, and waits until everything that was confirmed has arrived, and no more. */
  void finish() throws Exception;

  @Override
  void close();
}
