package io.postern.manager.admin;

import static io.postern.manager.definition.Attribute.DEST;
import static io.postern.manager.definition.Attribute.DESTQMGR;
import static io.postern.manager.definition.Attribute.TOPICOBJ;
import static io.postern.manager.definition.Attribute.TOPICSTR;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Choices.TargetType;
import io.postern.manager.definition.Choices.Usage;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.topic.DefinedSubscription;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;

/** Keeps each SUB's topic and queue in existence. Owned by the core's thread. */
record SubscriptionRules(Catalog catalog) {
  /** Refuses a new or changed object that is a SUB which cannot work, or that moves one's topic. */
  void checkDefinable(Definition wanted) {
    Definition old = DefaultObjects.find(catalog, wanted.type(), wanted.name());
    if (DefinedSubscription.subscribes(wanted)) {
      checkTopic(wanted);
      if (catalog.isHere(wanted.get(DESTQMGR)) && !new ManagedQueues(catalog).lacksQueue(wanted)) {
        checkQueue(wanted);
      }
    } else if (wanted.type() == ObjectType.TOPIC
        && old != null
        && !wanted.get(TOPICSTR).equals(old.get(TOPICSTR))) {
      checkUnused(wanted);
    }
  }

  private void checkTopic(Definition sub) {
    String topic = DefinedSubscription.of(sub, catalog).topic();
    catalog.topics().checkAllows(topic, Attribute.SUB);
    catalog.topics().checkAllows(topic, Attribute.DURSUB);
  }

  /** Whether a topic has been closed to subscribers since a SUB on it was defined. */
  boolean anyOnClosedTopic() {
    try {
      catalog.all(ObjectType.SUB).stream()
          .filter(DefinedSubscription::subscribes)
          .forEach(this::checkTopic);
      return false;
    } catch (Refusal closed) {
      return true;
    }
  }

  private void checkQueue(Definition sub) {
    Definition queue = catalog.find(ObjectType.QLOCAL, sub.get(DEST));
    if (queue == null) {
      throw Reason.UNKNOWN_OBJECT_NAME.because(
          "%s has %s, which is not defined. Define that queue first"
              .formatted(sub.label(), sub.show(DEST)));
    }
    if (queue.type() == ObjectType.QMODEL
        || queue.get(Attribute.TARGTYPE) == TargetType.TOPIC
        || queue.get(Attribute.USAGE) == Usage.XMITQ) {
      throw Reason.OPTION_NOT_VALID_FOR_TYPE.because(
          "%s cannot have %s. Name an ordinary local queue, a remote queue, or an alias of one"
              .formatted(sub.label(), sub.show(DEST)));
    }
  }

  /** Refuses while a SUB names this topic or queue. */
  void checkUnused(Definition object) {
    for (Definition sub : catalog.all(ObjectType.SUB)) {
      boolean names =
          object.type().isQueue()
              ? sub.get(DEST).equals(object.name()) && catalog.isHere(sub.get(DESTQMGR))
              : object.type() == ObjectType.TOPIC && sub.get(TOPICOBJ).equals(object.name());
      if (names && DefinedSubscription.subscribes(sub)) {
        throw Reason.OBJECT_IN_USE.because(
            "%s uses %s. Delete or alter that first".formatted(sub.label(), object.label()));
      }
    }
  }
}
