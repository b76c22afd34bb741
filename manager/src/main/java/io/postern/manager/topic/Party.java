package io.postern.manager.topic;

import java.util.UUID;

/**
 * Who publishes or subscribes, as far as subscriptions care.
 *
 * @param clientId empty if the connection has none
 */
public record Party(UUID connection, String clientId) {
  /** The queue manager itself, or a channel. */
  public static final Party NOBODY = new Party(new UUID(0, 0), "");
}
