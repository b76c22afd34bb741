package io.postern.transport.frame;

/** How a session settles its work. The order is part of the protocol. */
public enum SettleAction {
  /** Removes the messages taken, and leaves transacted sends as they are. */
  ACKNOWLEDGE,
  /** Removes the messages taken and makes the transacted sends, all at once or not at all. */
  COMMIT,
  /**
   * Drops the transacted sends and backs out the messages taken. To keep the order, the client
   * sends a {@link SessionFrame.Release} for each consumer first.
   */
  ROLLBACK
}
