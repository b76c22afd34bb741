package io.postern.manager.routing;

import static io.postern.manager.definition.Attribute.DEADQ;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.routing.DeadLetter.Cause;
import io.postern.manager.topic.ClientIdentity;
import io.postern.transport.Refusal;
import io.postern.transport.message.Address;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.PropertyNames;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a message the form in which it is set aside, and puts it on the dead-letter queue.
 *
 * <p>Owned by the core's thread.
 */
final class DeadLetterWriter {
  private static final Logger LOG = LoggerFactory.getLogger(DeadLetterWriter.class);

  private final Catalog catalog;
  private final NameResolver resolver;
  private final Capacity capacity;
  private final Preparer preparer;
  private final RouteWriter writer;

  DeadLetterWriter(
      Catalog catalog,
      NameResolver resolver,
      Capacity capacity,
      Preparer preparer,
      RouteWriter writer) {
    this.catalog = catalog;
    this.resolver = resolver;
    this.capacity = capacity;
    this.preparer = preparer;
    this.writer = writer;
  }

  /** Whether this is the dead-letter queue, or the transmission queue on the way to it. */
  boolean takesDeadLetters(LocalQueue queue) {
    try {
      return deadLetterRoute().queue() == queue;
    } catch (Refusal noSuchQueue) {
      return false;
    }
  }

  private Route deadLetterRoute() {
    return resolver.forForwarding(Address.queue(catalog.manager().get(DEADQ)));
  }

  /**
   * Says whether the dead-letter queue took the message.
   *
   * @param from the queue that the message is leaving, if it is on one
   */
  boolean put(
      Envelope message, @Nullable LocalQueue from, Address origin, Cause why, IntConsumer holder) {
    try {
      writer.storeMoved(prepare(message, from, deadLetterRoute(), origin.toString(), why), holder);
    } catch (Refusal unusable) {
      LOG.error("Cannot dead-letter {}: DEADQ gives {}", message.id(), unusable.reason());
      return false;
    }
    LOG.warn("Dead-lettered {} with reason {}", message.id(), why.name());
    return true;
  }

  /** Makes a message a dead letter, for the dead-letter queue or a backout queue. */
  RoutedMessage prepare(
      Envelope message, @Nullable LocalQueue from, Route to, String origin, Cause why) {
    Route route = CopyTrail.limit(to, message, from, catalog.name());
    Descriptor own = message.descriptor();
    // The hop count may be used up. It is reset only once, so that a loop of DEADQs still ends.
    Envelope leaving =
        route.isRemote() && !DeadLetter.is(message)
            ? capacity.rewrite(message, own.routed(own.destination(), own.replyTo(), 0))
            : message;
    Descriptor routed = preparer.admit(leaving, route, ClientIdentity.NONE).descriptor();
    Envelope letter =
        capacity.reencode(
            message,
            () -> {
              Map<String, @Nullable Object> properties =
                  DeadLetter.properties(message, origin, why);
              CopyTrail.extend(properties, route, catalog.name());
              return Envelope.encode(routed, properties, message.body());
            });
    return preparer.prepareAdmitted(letter, route);
  }

  /**
   * Leaves a message as it is for a backout queue, but for its origin and its {@link CopyTrail}.
   */
  RoutedMessage prepareBackout(
      Envelope message, LocalQueue from, Route to, @Nullable Object origin) {
    Route route = CopyTrail.limit(to, message, from, catalog.name());
    if (!route.fansOut()
        && Objects.equals(origin, message.property(PropertyNames.DEAD_DESTINATION))) {
      return preparer.prepare(message, route, ClientIdentity.NONE);
    }
    Envelope marked =
        capacity.reencode(
            message,
            () -> {
              Map<String, @Nullable Object> properties = message.properties();
              properties.compute(PropertyNames.DEAD_DESTINATION, (name, old) -> origin);
              CopyTrail.extend(properties, route, catalog.name());
              return Envelope.encode(message.descriptor(), properties, message.body());
            });
    return preparer.prepare(marked, route, ClientIdentity.NONE);
  }
}
