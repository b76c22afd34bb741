package io.postern.manager.routing;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.topic.ClientIdentity;
import io.postern.manager.turn.Host;
import io.postern.transport.message.Envelope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Acts on the duplicate key and the foreign properties of a message from a sender or a channel.
 * What the queue manager or an operator moves never comes this way, so it is never a duplicate.
 *
 * <p>Owned by the core's thread.
 */
public final class Arrivals {
  private final Host host;
  private final Catalog catalog;
  private final Capacity capacity;
  private final DuplicateKeys keys;
  private final Preparer preparer;

  Arrivals(Host host, Catalog catalog, Capacity capacity, DuplicateKeys keys, Preparer preparer) {
    this.host = host;
    this.catalog = catalog;
    this.capacity = capacity;
    this.keys = keys;
    this.preparer = preparer;
  }

  /**
   * Makes a new message ready to be put.
   *
   * @param atOnce whether it is about to be put. If not, its commit decides if it is a duplicate.
   * @return null for a duplicate
   */
  public @Nullable RoutedMessage prepare(
      Envelope sent, Route route, ClientIdentity sender, boolean atOnce) {
    if (!sent.mayGiveOrders()) {
      return preparer.prepare(sent, route, sender);
    }
    ForeignProperties.check(sent);
    DuplicateKey key = keyOf(sent, route);
    if (key != null) {
      keys.checkRoomFor(key);
    }
    if (key != null && atOnce) {
      keys.checkNotHeld(key);
      if (keys.dropIfRepeat(key, sent)) {
        return null;
      }
    }
    Envelope message =
        ForeignProperties.needTranslation(sent)
            ? capacity.reencode(sent, () -> ForeignProperties.translate(sent, host.nowMs()))
            : sent;
    RoutedMessage routed = preparer.prepare(message, route, sender);
    return new RoutedMessage(routed.message(), route, sender, routed.copies(), key);
  }

  private @Nullable DuplicateKey keyOf(Envelope message, Route route) {
    String value = DuplicateKey.valueOf(message);
    if (value == null) {
      return null;
    }
    LocalQueue queue = route.queue();
    // A message in a routing loop must reach MAXHOPS, and not pass for its own duplicate.
    int hops = route.isRemote() ? message.descriptor().hops() : 0;
    return DuplicateKey.of(
        hops == 0 ? value : value + '\0' + hops,
        message.persistent(),
        route.target(),
        queue != null
            ? List.of(queue.settings().definition())
            : catalog.topics().lineage(route.target().name()));
  }
}
