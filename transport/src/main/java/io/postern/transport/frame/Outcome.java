package io.postern.transport.frame;

/** How one delivery is settled. The order is part of the protocol. */
public enum Outcome {
  /** Removes the message. */
  ACCEPT,
  /** Returns the message to its place, as if it had not been delivered. */
  RELEASE,
  /** Returns the message as redelivered, which counts towards its queue's backout threshold. */
  BACK_OUT,
  /** Moves the message to the backout or dead-letter queue at once, with the client's reason. */
  REJECT
}
