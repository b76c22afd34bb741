package io.postern.jms.client;

/** When a session acknowledges the messages that it hands over. */
public enum Settlement {
  /**
   * Each as it is consumed. That of a durable message is confirmed before the next is handed over.
   */
  EACH,
  /** In batches, with no waiting. */
  LAZY,
  /** When the application says so. */
  MANUAL,
  /** Together with its sends, in a transaction. */
  TRANSACTED;

  boolean isAutomatic() {
    return this == EACH || this == LAZY;
  }
}
