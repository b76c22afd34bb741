package io.postern.transport.frame;

import java.util.List;

/** What a client can report of one delivery. The order is part of the protocol. */
public enum DeliveryEvent {
  /**
   * The application has it and all before it, so losing the connection now counts as a backout.
   * Clients say so of redelivered messages only: that stops one that kills its consumer, at no cost
   * to the rest.
   */
  SEEN,
  /** The client dropped it as expired. The queue manager decides, by its own clock. */
  EXPIRED,
  /**
   * The session that sends this takes it over from a consumer of another session of the connection.
   */
  ADOPTED;

  static final List<DeliveryEvent> ALL = List.of(values());
}
