package io.postern.manager.routing;

import static io.postern.manager.definition.Attribute.BOQNAME;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.queue.LocalQueue;
import io.postern.transport.Refusal;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.PropertyNames;
import org.jspecify.annotations.Nullable;

/**
 * Decides where a replay will send a message that is being set aside.
 *
 * <p>Owned by the core's thread.
 */
final class Origins {
  private final Catalog catalog;
  private final NameResolver resolver;
  private final DeadLetterWriter deadLetters;

  Origins(Catalog catalog, NameResolver resolver, DeadLetterWriter deadLetters) {
    this.catalog = catalog;
    this.resolver = resolver;
    this.deadLetters = deadLetters;
  }

  /**
   * A message that is rejected from the dead-letter queue is still to be replayed to its origin.
   */
  String firstOriginOf(Envelope message, LocalQueue from) {
    return holdsDeadLetters(from)
            && message.property(PropertyNames.DEAD_DESTINATION) instanceof String origin
        ? origin
        : originOf(message, from).toString();
  }

  private boolean holdsDeadLetters(LocalQueue queue) {
    return deadLetters.takesDeadLetters(queue) && !queue.settings().isTransmissionQueue();
  }

  Address originOf(Envelope message, LocalQueue from) {
    return isDefined(from) || wasSentElsewhere(message, from)
        ? Address.queue(from.name())
        : message.descriptor().destination();
  }

  private boolean isDefined(LocalQueue queue) {
    return queue == catalog.localQueue(queue.name());
  }

  /**
   * Whether a message is a copy or an import, whose destination has had it already. That is so
   * unless it is on the queue that it was sent to, on that one's BOQNAME, or with a subscriber.
   */
  private boolean wasSentElsewhere(Envelope message, LocalQueue on) {
    LocalQueue addressed;
    try {
      addressed = resolver.forForwarding(message.descriptor().destination()).queue();
    } catch (Refusal leadsNowhere) {
      addressed = null;
    }
    return addressed == null
        ? isDefined(on)
        : addressed != on && !addressed.settings().definition().get(BOQNAME).equals(on.name());
  }

  /**
   * What a backout leaves in {@link PropertyNames#DEAD_DESTINATION}. A replay sends a message where
   * that says, or else to its destination. So a value that the sender set is removed, and there is
   * one only if the destination would be wrong.
   */
  @Nullable Object afterBackout(Envelope message, LocalQueue from) {
    if (holdsDeadLetters(from)) {
      return message.property(PropertyNames.DEAD_DESTINATION);
    }
    return wasSentElsewhere(message, from) ? Address.queue(from.name()).toString() : null;
  }
}
