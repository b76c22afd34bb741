package io.postern.manager.channel;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.routing.NameResolver;
import io.postern.manager.routing.OutputHandles;
import io.postern.manager.routing.Route;
import io.postern.manager.routing.RouteCache;
import io.postern.manager.routing.RoutedMessage;
import io.postern.manager.routing.Router;
import io.postern.manager.security.PartnerPermissions;
import io.postern.manager.topic.ClientIdentity;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.message.Address;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.TriggerMessage;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides what becomes of each message that one receiver gets: it is put, dead-lettered, or tried
 * again later. Owned by the core's thread.
 */
final class TransferRouter {
  private static final Logger LOG = LoggerFactory.getLogger(TransferRouter.class);
  private static final int STUCK_RETRY_MS = 1000;
  private static final int MAX_EXHAUSTED = 1000;

  private final Catalog catalog;
  private final NameResolver resolver;
  private final Router router;
  private final Definition channel;
  private final PartnerPermissions permissions;
  private final RouteCache routes;
  private final OutputHandles outputs;

  /** Destinations that used up MRRTY. Their messages get no retries until a put there succeeds. */
  private final Set<Address> retriesExhausted = new HashSet<>();

  private int retries;
  private int retryDelayMs;
  private String error = "";

  TransferRouter(
      Catalog catalog,
      NameResolver resolver,
      Router router,
      Definition channel,
      PartnerPermissions permissions,
      OutputHandles outputs) {
    this.catalog = catalog;
    this.resolver = resolver;
    this.router = router;
    this.channel = channel;
    this.permissions = permissions;
    this.outputs = outputs;
    routes = new RouteCache(resolver, this::resolve);
  }

  private Route resolve(Descriptor message) {
    permissions.check(message);
    if (message.user().equals(TriggerMessage.MANAGER_USER)) {
      throw Reason.NOT_AUTHORIZED.because("A channel cannot send in the queue manager's name");
    }
    return resolver.forForwarding(message.destination());
  }

  boolean takesAsItIs(Envelope message) {
    return routes.takesAsItIs(message);
  }

  void close() {
    outputs.closeAll();
  }

  int retryDelayMs() {
    return retryDelayMs;
  }

  /** Why the last message must be tried again; empty if it need not. */
  String error() {
    return error;
  }

  /** Puts or dead-letters a message. False means that it must be tried again, after a delay. */
  boolean put(Envelope message, IntConsumer holder) {
    try {
      // Checks room for one copy first, since even a dead letter needs that.
      router.capacity().checkNew(message, 1, false);
      RoutedMessage routed =
          router.arrivals().prepare(message, routes.routeOf(message), ClientIdentity.NONE, true);
      if (routed != null) {
        if (!routed.copies().isEmpty() || router.capacity().copiesOf(routed) > 1) {
          router.capacity().checkNew(routed, false);
        }
        router.put(routed, holder);
        outputs.sent(routed.route());
        outputs.copied(routed);
      }
      if (!retriesExhausted.isEmpty()) {
        retriesExhausted.remove(message.descriptor().destination());
      }
    } catch (Refusal refusal) {
      if (!refused(message, refusal, holder)) {
        return false;
      }
    }
    retries = 0;
    error = "";
    return true;
  }

  private boolean refused(Envelope message, Refusal why, IntConsumer holder) {
    // An operator may have altered the channel just because of this message.
    Definition now =
        Objects.requireNonNullElse(catalog.find(ObjectType.CHANNEL, channel.name()), channel);
    Address destination = message.descriptor().destination();
    if (why.reason() == Reason.Q_FULL || why.reason() == Reason.PUT_INHIBITED) {
      if (!retriesExhausted.contains(destination) && retries++ < now.get(Attribute.MRRTY)) {
        return pause(now.get(Attribute.MRTMR), why.getMessage());
      }
      if (retriesExhausted.size() < MAX_EXHAUSTED) {
        retriesExhausted.add(destination);
      }
    }
    if (why.reason() == Reason.Q_SPACE_NOT_AVAILABLE || why.reason() == Reason.OBJECT_IN_USE) {
      return pauseOnError(why, "");
    }
    Envelope letter;
    try {
      letter = why.reason() == Reason.NOT_AUTHORIZED ? permissions.asDeadLetter(message) : message;
    } catch (Refusal refusal) {
      return pauseOnError(why, "; and it cannot be dead-lettered: " + refusal.text());
    }
    return (now.get(Attribute.USEDLQ)
            && router.disposal().deadLetter(letter, destination, why, holder))
        || pauseOnError(why, "; and it cannot be dead-lettered, so check DEADQ and USEDLQ");
  }

  private boolean pauseOnError(Refusal why, String more) {
    if (!error.equals(why.getMessage() + more)) {
      LOG.error("Channel {} cannot go on: {}{}", channel.name(), why.forLog(), more);
    }
    return pause(STUCK_RETRY_MS, why.getMessage() + more);
  }

  private boolean pause(int delayMs, String why) {
    error = why;
    retryDelayMs = delayMs;
    return false;
  }
}
