package io.postern.jms.client.protocol;

/** When a session acknowledges the messages that it delivers. */
public enum AckMode {
  /**
   * After each message. A durable message's acknowledgement is confirmed before the next delivery.
   */
  AUTO,
  /** In batches, with no waiting. */
  DUPS_OK,
  /** When the application calls {@code acknowledge}. */
  CLIENT,
  /** At the commit of a local or XA transaction. */
  TRANSACTED;

  boolean isAutomatic() {
    return this == AUTO || this == DUPS_OK;
  }
}
