package io.postern.manager.routing;

import io.postern.manager.queue.LocalQueue;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.PropertyNames;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps poison from multiplying. A backout or dead-letter queue may have a STREAMQ, or be a topic,
 * and a copy that fails in its turn comes back to it. So a message lists each destination that has
 * made copies of it when it was set aside, its copies inherit the list, and none does so twice.
 */
final class CopyTrail {
  private CopyTrail() {}

  /**
   * The route on which a message is set aside, less the copies that could go round for ever.
   *
   * @param from the queue that the message is leaving, if it is on one
   * @throws Refusal if it can stay there, and the route is a topic that has published it before
   */
  static Route limit(Route route, Envelope message, @Nullable LocalQueue from, String manager) {
    boolean again =
        route.fansOut()
            && message.property(PropertyNames.DEAD_COPIED_BY) instanceof String trail
            && (" " + trail + " ").contains(" " + nameOf(route, manager) + " ");
    if (again && route.queue() != null) {
      return route.with(List.of());
    } else if (from == null) {
      return route;
    } else if (again) {
      throw Reason.BACKED_OUT.because(
          "It has been set aside on %s before, whose subscribers would all get it again"
              .formatted(route.target()));
    }
    return route.withoutCopiesOn(from);
  }

  /** Adds a route's destination to a message's list, if it makes copies. */
  static void extend(Map<String, @Nullable Object> properties, Route route, String manager) {
    if (route.fansOut()) {
      String name = nameOf(route, manager);
      properties.compute(
          PropertyNames.DEAD_COPIED_BY,
          (same, trail) -> trail instanceof String earlier ? earlier + " " + name : name);
    }
  }

  private static String nameOf(Route route, String manager) {
    return route.target().at(manager).toString();
  }
}
