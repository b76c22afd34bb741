package io.postern.manager.routing;

import static io.postern.manager.definition.Attribute.MAXHOPS;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.topic.ClientIdentity;
import io.postern.manager.topic.Subscriptions;
import io.postern.manager.turn.Host;
import io.postern.transport.Plural;
import io.postern.transport.Reason;
import io.postern.transport.message.Address;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;

/**
 * Checks a message against its route, and gives it the form in which it will be stored. It stores
 * nothing.
 *
 * <p>Owned by the core's thread.
 */
final class Preparer {
  private final Host host;
  private final Catalog catalog;
  private final Subscriptions subscriptions;
  private final Capacity capacity;
  private final Copier copier;

  Preparer(Host host, Catalog catalog, Subscriptions subscriptions, Capacity capacity) {
    this.host = host;
    this.catalog = catalog;
    this.subscriptions = subscriptions;
    this.capacity = capacity;
    copier = new Copier(host, capacity, this::admit);
  }

  /** Checks a message against its route, and makes the copies that the route asks for. */
  RoutedMessage prepare(Envelope sent, Route route, ClientIdentity sender) {
    return copier.withCopies(admit(sent, route, sender), route, sender);
  }

  /** Makes the copies of a message that has been admitted, and has had properties added since. */
  RoutedMessage prepareAdmitted(Envelope message, Route route) {
    return copier.withCopies(checkSize(message), route, ClientIdentity.NONE);
  }

  /** Checks one message. It caps its life, and readdresses it if the route is remote. */
  Envelope admit(Envelope sent, Route route, ClientIdentity sender) {
    if (route.inhibited() != null) {
      throw route.inhibited();
    }
    Envelope capped = route.maxLifeMs() == 0 ? sent : withLifeOfAtMost(sent, route.maxLifeMs());
    Envelope message = checkSize(route.isRemote() ? outbound(capped, route) : capped);
    LocalQueue queue = route.queue();
    if (message.length() > route.maxLength()
        && (!sender.equals(ClientIdentity.NONE)
            || DeadLetter.exceeds(message, route.maxLength()))) {
      boolean byQueue = queue != null && queue.settings().maxLength() < message.length();
      throw (byQueue ? Reason.MSG_TOO_BIG_FOR_Q : Reason.MSG_TOO_BIG_FOR_Q_MGR)
          .because(
              "A message of %s bytes is too long for %s, where MAXMSGL is %s"
                  .formatted(message.length(), route.target(), route.maxLength()));
    }
    if (queue != null) {
      queue.checkRoomFor(1);
    } else {
      subscriptions.checkRoom(route.target().name(), message, sender);
    }
    if (ReportType.anyAskedBy(message) && message.descriptor().replyTo() == null) {
      throw Reason.MISSING_REPLY_TO_Q.because("A message that asks for reports needs a reply-to");
    }
    return message;
  }

  /** A delayed message's life begins at its delivery time, or it could expire unseen. */
  private Envelope withLifeOfAtMost(Envelope message, long lifeMs) {
    long latest =
        Math.min(Math.max(host.nowMs(), message.deliveryTime()), Long.MAX_VALUE - lifeMs) + lifeMs;
    return message.expiration() != 0 && message.expiration() <= latest
        ? message
        : capacity.rewrite(message, message.descriptor().expiringAt(latest));
  }

  /** No frame carries a larger message, so it would block its queue for good. */
  private static Envelope checkSize(Envelope message) {
    if (message.size() > Envelope.MAX_ENCODED_LENGTH) {
      throw Reason.MSG_TOO_BIG_FOR_Q_MGR.because(
          "With its descriptor a message takes %s bytes, and the limit is %s. Shorten its headers"
              .formatted(message.size(), Envelope.MAX_ENCODED_LENGTH));
    }
    return message;
  }

  /** From here on the descriptor names both queue managers, so that a reply can be routed back. */
  private Envelope outbound(Envelope message, Route route) {
    Descriptor descriptor = message.descriptor();
    if (descriptor.hops() >= catalog.manager().get(MAXHOPS)) {
      throw Reason.TOO_MANY_HOPS.because(
          "A message for %s has crossed %s, which is MAXHOPS. Look for a routing loop"
              .formatted(route.target(), Plural.of(descriptor.hops(), "channel")));
    }

    Address replyTo = descriptor.replyTo();
    if (replyTo != null && replyTo.manager().isEmpty()) {
      replyTo = replyTo.at(catalog.name());
    }
    return capacity.rewrite(
        message, descriptor.routed(route.target(), replyTo, descriptor.hops() + 1));
  }
}
