package io.postern.transport.frame;

/** What a client can report of one delivery. The order is part of the protocol. */
public enum DeliveryEvent {
  /**
   * The application has received this delivery and all earlier ones, so losing the connection now
   * counts as a backout. Clients report this only for redelivered messages, which stops a message
   * that crashes its consumer at no cost to other messages.
   */
  SEEN,
  /** The client dropped it as expired. The queue manager decides, by its own clock. */
  EXPIRED,
  /** The reporting session takes the delivery over from another session of the connection. */
  ADOPTED
}
