package io.postern.manager.routing;

import static io.postern.manager.definition.Attribute.STREAMQ;

import io.postern.manager.definition.Definition;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.MessageFilter;
import io.postern.manager.topic.DefinedSubscription;
import io.postern.manager.topic.DefinedSubscriptions;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.message.Address;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Adds to a route those of the copies that SUB objects and streaming queues ask for. A SUB leads
 * only to a queue, and a streamed copy is never streamed again, so there can be no loop.
 *
 * <p>Owned by the core's thread.
 *
 * @param resolve gives the route of a name, without its copies
 */
record CopyResolver(DefinedSubscriptions subscriptions, Function<Address, Route> resolve) {
  Route withCopies(Route route) {
    return withCopies(route, false);
  }

  private Route withCopies(Route route, boolean streamed) {
    LocalQueue queue = route.queue();
    if (queue == null) {
      List<DefinedSubscription> covering = subscriptions.covering(route.target().name());
      return covering.isEmpty()
          ? route
          : route.with(covering.stream().map(one -> subscribed(one, streamed)).toList());
    }
    Definition source = queue.settings().definition();
    if (source.isBlank(STREAMQ)) {
      return route;
    }
    if (streamed) {
      throw Reason.OPTION_NOT_VALID_FOR_TYPE.because(
          source.label()
              + " has a STREAMQ too, and a copy is not streamed again. For several copies, stream to an alias of a topic");
    }
    Address to = Address.queue(source.get(STREAMQ));
    return route.with(
        List.of(attempt(source, MessageFilter.ALL, () -> withCopies(resolve.apply(to), true))));
  }

  CopyRoute subscribed(DefinedSubscription subscription, boolean streamed) {
    return attempt(
        subscription.definition(),
        subscription.filter(),
        () -> {
          Route route = resolve.apply(subscription.destination());
          if (route.queue() == null) {
            throw Reason.ALIAS_BASE_TYPE_ERROR.because("It leads to a topic. Name a queue");
          }
          return withCopies(route, streamed);
        });
  }

  /** A route that is broken counts only once a message has to take it. */
  private static CopyRoute attempt(Definition owner, MessageFilter filter, Supplier<Route> route) {
    try {
      return new CopyRoute(owner, filter, route.get(), null);
    } catch (Refusal broken) {
      return new CopyRoute(owner, filter, null, broken);
    }
  }
}
