package io.postern.manager.topic;

import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.MessageFilter;
import io.postern.transport.frame.Source;

/**
 * An interest in a topic, and the queue in which its messages collect.
 *
 * @param key what it is found by, if it has a name
 */
public record Subscription(
    String key,
    Source source,
    ClientIdentity clientIdentity,
    MessageFilter filter,
    LocalQueue queue) {
  boolean ignores(ClientIdentity publisher) {
    return source.noLocal() && isOwn(publisher);
  }

  private boolean isOwn(ClientIdentity publisher) {
    return queue.isDurable()
        ? clientIdentity.clientId().equals(publisher.clientId())
        : clientIdentity.connection().equals(publisher.connection());
  }
}
