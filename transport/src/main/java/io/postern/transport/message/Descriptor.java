package io.postern.transport.message;

import org.jspecify.annotations.Nullable;

/**
 * A message's headers, like IBM MQ's message descriptor. Times are milliseconds since the epoch.
 *
 * @param expiration zero if it never expires
 * @param deliveryTime zero if it may be delivered at once
 * @param replyTo the reply-to queue with its queue manager, which is named once the message leaves
 *     the queue manager that it was sent to
 * @param user who sent it; empty if anonymous
 * @param hops how many transmission queues it has been put on
 */
public record Descriptor(
    MessageId id,
    BodyType bodyType,
    boolean persistent,
    int priority,
    long timestamp,
    long expiration,
    long deliveryTime,
    Address destination,
    @Nullable Address replyTo,
    @Nullable String correlationId,
    @Nullable String type,
    String user,
    String application,
    int hops) {
  public static final int MAX_PRIORITY = 9;
  public static final int DEFAULT_PRIORITY = 4;

  /** The descriptor of a new message that never expires, has no delay and expects no reply. */
  public static Descriptor of(
      MessageId id, BodyType bodyType, boolean persistent, long timestamp, Address destination) {
    return new Descriptor(
        id,
        bodyType,
        persistent,
        DEFAULT_PRIORITY,
        timestamp,
        0,
        0,
        destination,
        null,
        null,
        null,
        "",
        "",
        0);
  }

  /** The same message on another route. */
  public Descriptor routed(Address newDestination, @Nullable Address newReplyTo, int newHops) {
    return with(newDestination, newReplyTo, user, newHops, expiration, correlationId);
  }

  /** The same descriptor with another user. */
  public Descriptor from(String newUser) {
    return with(destination, replyTo, newUser, hops, expiration, correlationId);
  }

  /** The same descriptor with another expiration, which is zero for none. */
  public Descriptor expiringAt(long newExpiration) {
    return with(destination, replyTo, user, hops, newExpiration, correlationId);
  }

  /** The same descriptor with another correlation id. */
  public Descriptor correlatedBy(String newCorrelationId) {
    return with(destination, replyTo, user, hops, expiration, newCorrelationId);
  }

  /** The same descriptor with another delivery time. */
  public Descriptor deliveredAt(long newDeliveryTime) {
    return new Descriptor(
        id,
        bodyType,
        persistent,
        priority,
        timestamp,
        expiration,
        newDeliveryTime,
        destination,
        replyTo,
        correlationId,
        type,
        user,
        application,
        hops);
  }

  private Descriptor with(
      Address to,
      @Nullable Address newReplyTo,
      String newUser,
      int newHops,
      long newExpiration,
      @Nullable String newCorrelationId) {
    return new Descriptor(
        id,
        bodyType,
        persistent,
        priority,
        timestamp,
        newExpiration,
        deliveryTime,
        to,
        newReplyTo,
        newCorrelationId,
        type,
        newUser,
        application,
        newHops);
  }

  /** The descriptor of a reply or report, with this message's persistence, priority and user. */
  public Descriptor answer(
      MessageId newId, BodyType newBodyType, long now, Address to, @Nullable String correlation) {
    return new Descriptor(
        newId,
        newBodyType,
        persistent,
        priority,
        now,
        0,
        0,
        to,
        null,
        correlation,
        null,
        user,
        "",
        0);
  }
}
