package io.postern.manager.topic;

import io.postern.manager.queue.Filter;
import io.postern.manager.queue.LocalQueue;
import io.postern.transport.frame.Source;
import io.postern.transport.message.Envelope;

/**
 * An interest in a topic, and the queue in which its messages collect.
 *
 * @param key what it is found by, if it has a name
 */
public record Subscription(
    String key, Source source, Party party, Filter filter, LocalQueue queue) {
  boolean accepts(Envelope message, Party publisher) {
    return !(source.noLocal() && isOwn(publisher)) && filter.accepts(message);
  }

  private boolean isOwn(Party publisher) {
    return queue.isDurable()
        ? party.clientId().equals(publisher.clientId())
        : party.connection().equals(publisher.connection());
  }
}
