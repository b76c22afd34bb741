package io.postern.manager.routing;

import io.postern.manager.queue.LocalQueue;
import io.postern.transport.Refusal;
import io.postern.transport.message.Address;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a name leads, under the definitions of the moment.
 *
 * @param target the queue or topic at the end, with its queue manager if that is another
 * @param queue the local or transmission queue that takes the message; null for a local topic
 * @param inhibited the refusal for any put, or null if puts are enabled
 * @param persistent the default of the first object on the way
 * @param priority the default of the first object on the way
 * @param maxLifeMs the least CAPEXPRY on the way, or zero if there is none
 * @param copies where a STREAMQ, or the SUB objects of a topic, send copies of the message
 */
public record Route(
    Address target,
    @Nullable LocalQueue queue,
    int maxLength,
    @Nullable Refusal inhibited,
    boolean persistent,
    int priority,
    long maxLifeMs,
    List<CopyRoute> copies) {
  Route with(List<CopyRoute> newCopies) {
    return new Route(
        target, queue, maxLength, inhibited, persistent, priority, maxLifeMs, newCopies);
  }

  /**
   * The route for a message that is leaving a queue because it failed there. A copy on that queue
   * would fail too.
   */
  Route withoutCopiesOn(LocalQueue left) {
    List<CopyRoute> kept = new ArrayList<>();
    for (CopyRoute way : copies) {
      Route next = way.route();
      if (next == null) {
        kept.add(way);
      } else if (next.queue != left) {
        kept.add(new CopyRoute(way.owner(), way.filter(), next.withoutCopiesOn(left), null));
      }
    }
    return with(kept);
  }

  /** Whether more than one queue may get a message that takes it. */
  boolean fansOut() {
    return queue == null || !copies.isEmpty();
  }

  public boolean isRemote() {
    return !target.manager().isEmpty();
  }

  /** The longest message that may be sent asynchronously, or -1 if any send might be refused. */
  public int maxAsyncLength() {
    boolean bounded = queue != null && queue.settings().maxDepth() != Integer.MAX_VALUE;
    return inhibited != null || bounded || copies.stream().anyMatch(CopyRoute::isRequired)
        ? -1
        : maxLength;
  }
}
