package io.postern.manager.topic;

import java.util.UUID;

/**
 * Who publishes or subscribes, as far as subscriptions care.
 *
 * @param clientId empty if the connection has none
 * @param user empty if anonymous
 */
public record ClientIdentity(UUID connection, String clientId, String user) {
  /** The queue manager itself, or a channel. */
  public static final ClientIdentity NONE = new ClientIdentity(new UUID(0, 0), "", "");
}
