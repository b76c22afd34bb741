package io.postern.manager.routing;

import io.postern.transport.Refusal;
import io.postern.transport.message.Address;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the last route of one sender. Most send to one place over and over, and then no
 * descriptor is decoded and no name looked up.
 *
 * <p>Owned by the core's thread.
 */
public final class RouteCache {
  private final Resolver resolver;
  private final Function<Descriptor, Route> resolve;
  private byte[] key = {};
  private long version;
  private @Nullable Route route;
  private @Nullable Address aliasedReplyTo;

  /** Takes how this sender's routes are found, which must depend only on the names in them. */
  public RouteCache(Resolver resolver, Function<Descriptor, Route> resolve) {
    this.resolver = resolver;
    this.resolve = resolve;
  }

  public Route routeOf(Envelope message) {
    if (route == null || version != resolver.version() || !message.hasRoute(key)) {
      Descriptor descriptor = message.descriptor();
      route = resolve.apply(descriptor);
      Address asked = descriptor.replyTo();
      Address replyTo = asked == null ? null : resolver.replyTo(asked);
      aliasedReplyTo = replyTo == null || replyTo.equals(asked) ? null : replyTo;
      key = message.route();
      version = resolver.version();
    }
    return route;
  }

  /** The message last asked about, after any reply-to alias. */
  public Envelope withReplyTo(Envelope message) {
    if (aliasedReplyTo == null) {
      return message;
    }
    Descriptor descriptor = message.descriptor();
    return message.with(
        descriptor.routed(descriptor.destination(), aliasedReplyTo, descriptor.hops()));
  }

  /** Whether a message may go where it says, and would be stored here without being rewritten. */
  public boolean takesAsItIs(Envelope message) {
    try {
      Route found = routeOf(message);
      return !found.isRemote() && message.length() <= found.maxLength();
    } catch (Refusal refusedLater) {
      return false;
    }
  }
}
