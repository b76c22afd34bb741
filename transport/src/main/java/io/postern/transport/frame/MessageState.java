package io.postern.transport.frame;

/** Where a message on a queue stands. The order is part of the protocol. */
public enum MessageState {
  /** A consumer could take it now. */
  WAITING,
  /** It waits for its delivery time. */
  SCHEDULED,
  /** It was backed out, and waits out a redelivery delay. */
  RETRYING,
  /** A consumer or a channel has it, and has not settled it. */
  HELD,
  /** A prepared XA branch has sent or received it. */
  PREPARED
}
