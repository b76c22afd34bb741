package io.postern.manager.topic;

import io.postern.manager.queue.Filter;
import io.postern.manager.queue.LocalQueue;
import io.postern.transport.frame.Source;

/**
 * An interest in a topic, and the queue in which its messages collect.
 *
 * @param key what it is found by, if it has a name
 */
public record Subscription(
    String key, Source source, Party party, Filter filter, LocalQueue queue) {
  boolean ignores(Party publisher) {
    return source.noLocal() && isOwn(publisher);
  }

  private boolean isOwn(Party publisher) {
    return queue.isDurable()
        ? party.clientId().equals(publisher.clientId())
        : party.connection().equals(publisher.connection());
  }
}
