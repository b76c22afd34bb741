package io.postern.manager.admin;

import static io.postern.manager.definition.Attribute.DEST;
import static io.postern.manager.definition.Attribute.DESTQMGR;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.mqsc.Parameter;
import io.postern.manager.topic.DefinedSubscription;

/**
 * DESTCLAS(MANAGED). Such a SUB has as its DEST an ordinary local queue that is named after it, and
 * is made with it. Owned by the core's thread.
 */
record ManagedQueues(Catalog catalog) {
  private static final String PREFIX = "SYSTEM.MANAGED.DURABLE.";

  /** Gives a SUB its own queue as DEST, if the command asks for that or copies one that has. */
  static Definition withDestination(CommandRequest request, Definition wanted) {
    Parameter like = request.command().parameter("LIKE");
    boolean isManaged =
        request.keyword("DESTCLAS").equals("MANAGED")
            || (like != null
                && request.keyword("DEST").isEmpty()
                && wanted.get(DEST).equals(PREFIX + like.value()));
    if (!isManaged) {
      return wanted;
    }
    if (wanted.name().equals(DefinedSubscription.TEMPLATE)) {
      throw request.unsupported("Give each SUB its own DESTCLAS(MANAGED)");
    }
    return wanted.with(DEST, PREFIX + wanted.name()).without(DESTQMGR);
  }

  /** Whether an object is a SUB whose own queue is still to be made. */
  boolean lacksQueue(Definition object) {
    return object.get(DEST).equals(PREFIX + object.name())
        && catalog.isHere(object.get(DESTQMGR))
        && catalog.find(ObjectType.QLOCAL, object.get(DEST)) == null;
  }

  void provideFor(Definition object) {
    if (lacksQueue(object)) {
      catalog.define(catalog.queueLike(Definition.DURABLE_MODEL, object.get(DEST)));
    }
  }
}
