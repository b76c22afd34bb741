package io.postern.manager.routing;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.MessageFilter;
import io.postern.transport.Refusal;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where a copy of a message goes.
 *
 * @param owner the SUB, or the queue with a STREAMQ, that asks for the copy
 * @param route null if the destination's name leads nowhere
 * @param broken the reason for that
 */
public record CopyRoute(
    Definition owner, MessageFilter filter, @Nullable Route route, @Nullable Refusal broken) {
  boolean isStream() {
    return owner.type() != ObjectType.SUB;
  }

  /** Whether the message is refused if this copy is. */
  boolean isRequired() {
    return !isStream() || owner.get(Attribute.STRMQOS);
  }

  Route routeOrRefuse() {
    if (route == null) {
      throw Objects.requireNonNull(broken);
    }
    return route;
  }

  /** Refuses if its queue, or one that must have a copy of that, is missing, inhibited or full. */
  public void checkOpen() {
    Route found = routeOrRefuse();
    if (found.inhibited() != null) {
      throw found.inhibited();
    }
    LocalQueue queue = found.queue();
    if (queue != null) {
      queue.checkRoomFor(1);
      found.copies().stream().filter(CopyRoute::isRequired).forEach(CopyRoute::checkOpen);
    }
  }

  /** The object and the attribute that ask for the copy, for an error or the log. */
  String label() {
    return owner.label() + " " + owner.show(isStream() ? Attribute.STREAMQ : Attribute.DEST);
  }
}
