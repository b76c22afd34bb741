package io.postern.jms.client;

/** When a session acknowledges the messages that it hands over. */
public enum AckMode {
  /**
   * Each as it is consumed. That of a durable message is confirmed before the next is handed over.
   */
  AUTO,
  /** In batches, with no waiting. */
  DUPS_OK,
  /** When the application says so. */
  CLIENT,
  /** Together with its sends, in a transaction. */
  TRANSACTED;

  boolean isAutomatic() {
    return this == AUTO || this == DUPS_OK;
  }
}
