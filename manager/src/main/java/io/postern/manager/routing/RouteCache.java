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
  /** A longer route is not remembered, since no session is charged for that much. */
  private static final int MAX_KEY_BYTES = 512;

  private final NameResolver resolver;
  private final Function<Descriptor, Route> resolve;
  private byte[] key = {};
  private long version;
  private @Nullable Route route;
  private @Nullable Address aliasedReplyTo;

  /** Takes the route resolver, which must depend only on destination, user and reply-to. */
  public RouteCache(NameResolver resolver, Function<Descriptor, Route> resolve) {
    this.resolver = resolver;
    this.resolve = resolve;
  }

  public Route routeOf(Envelope message) {
    if (route != null && version == resolver.version() && message.hasRoute(key)) {
      return route;
    }
    Descriptor descriptor = message.descriptor();
    Route found = resolve.apply(descriptor);
    Address asked = descriptor.replyTo();
    Address replyTo = asked == null ? null : resolver.replyTo(asked, found);
    aliasedReplyTo = replyTo == null || replyTo.equals(asked) ? null : replyTo;
    byte[] names = message.route();
    route = names.length <= MAX_KEY_BYTES ? found : null;
    key = route != null ? names : key;
    version = resolver.version();
    return found;
  }

  /** The message last asked about, after any reply-to alias. */
  public Envelope withReplyTo(Envelope message, Capacity capacity) {
    if (aliasedReplyTo == null) {
      return message;
    }

    Descriptor descriptor = message.descriptor();
    return capacity.rewrite(
        message, descriptor.routed(descriptor.destination(), aliasedReplyTo, descriptor.hops()));
  }

  /** Whether a message may go where it says, and would be stored here without being rewritten. */
  public boolean takesAsItIs(Envelope message) {
    try {
      Route found = routeOf(message);
      return !found.isRemote()
          && found.maxLifeMs() == 0
          && aliasedReplyTo == null
          && !ForeignProperties.needTranslation(message)
          && message.length() <= found.maxLength();
    } catch (Refusal refusedLater) {
      return false;
    }
  }
}
