package io.postern.manager.trace;

/**
 * One thing that happened to a message on a queue.
 *
 * @param messageId empty if the message was only on disk, and the trace had not met it before
 * @param correlationId its first 255 characters; empty if it has none, or that is not known
 */
public record TraceEvent(
    long atMs,
    Kind kind,
    String queue,
    String messageId,
    String correlationId,
    Actor actor,
    String detail) {

  /** What happened. */
  public enum Kind {
    /** It was stored. A transaction's message is stored at the commit, or the XA prepare. */
    PUT,
    /** The put that comes before this event was a receiver channel's. */
    RECEIVED,
    /** A sender channel passed it to its partner. */
    SENT,
    /** The partner has it, so it left the transmission queue. */
    CONFIRMED,
    DELIVERED,
    /** It went back to its queue, and that counted as no backout. */
    RELEASED,
    BACKED_OUT,
    /** The XA branch that put or took it was prepared. */
    PREPARED,
    /** The prepared branch that put it was committed. */
    COMMITTED,
    /** The transaction that put it was rolled back. */
    ROLLED_BACK,
    /** It was acknowledged or committed. */
    CONSUMED,
    EXPIRED,
    /** It left for another queue: as poison, as a dead letter, or by an operator's hand. */
    MOVED,
    /** An operator deleted it, or its queue was cleared or deleted. */
    DELETED
  }
}
