package io.postern.manager.trigger;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Choices.TriggerType;
import io.postern.manager.definition.Choices.Usage;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.queue.LocalQueue;
import io.postern.transport.message.TriggerMessage;
import org.jspecify.annotations.Nullable;

/**
 * All that decides how one queue triggers. When any of it changes, the queue is looked at afresh.
 *
 * @param every whether each qualifying put fires
 * @param depth how many qualifying messages must be waiting for it to fire
 * @param minPriority the lowest priority that qualifies
 * @param intervalMs how long after a trigger a put may fire again, although no program came
 */
record TriggerSettings(
    LocalQueue queue,
    LocalQueue initiationQueue,
    boolean every,
    int depth,
    int minPriority,
    String selector,
    int intervalMs,
    TriggerMessage message) {

  /** The settings of a queue, or null if its definitions do not let it trigger. */
  static @Nullable TriggerSettings of(LocalQueue queue, Catalog catalog) {
    Definition defined = queue.settings().definition();
    LocalQueue initiation = catalog.localQueue(defined.get(Attribute.INITQ));
    Definition process = catalog.find(ObjectType.PROCESS, defined.get(Attribute.PROCESS));
    if (!isTriggered(defined)
        || !defined.get(Attribute.GET)
        || process == null
        || initiation == null
        || !canInitiate(initiation)) {
      return null;
    }
    int minPriority = defined.get(Attribute.TRIGMPRI);
    if (!queue.settings().byPriority()) {
      // All of a FIFO queue's messages count as having its default priority.
      if (defined.get(Attribute.DEFPRTY) < minPriority) {
        return null;
      }
      minPriority = 0;
    }
    return new TriggerSettings(
        queue,
        initiation,
        defined.get(Attribute.TRIGTYPE) == TriggerType.EVERY,
        defined.get(Attribute.TRIGTYPE) == TriggerType.DEPTH ? defined.get(Attribute.TRIGDPTH) : 1,
        minPriority,
        defined.get(Attribute.TRIGSEL),
        catalog.manager().get(Attribute.TRIGINT),
        new TriggerMessage(
            defined.name(),
            process.name(),
            defined.get(Attribute.TRIGDATA),
            process.get(Attribute.APPLTYPE),
            process.get(Attribute.APPLICID),
            process.get(Attribute.ENVRDATA),
            process.get(Attribute.USERDATA)));
  }

  /** A transmission queue's channel starts by itself, and needs no trigger. */
  static boolean isTriggered(Definition queue) {
    return queue.get(Attribute.TRIGGER)
        && queue.get(Attribute.TRIGTYPE) != TriggerType.NONE
        && queue.get(Attribute.USAGE) == Usage.NORMAL;
  }

  /** An initiation queue that triggered would make trigger messages cause more of them. */
  private static boolean canInitiate(LocalQueue queue) {
    Definition defined = queue.settings().definition();
    return defined.get(Attribute.PUT)
        && defined.get(Attribute.GET)
        && !queue.settings().isTransmissionQueue()
        && !isTriggered(defined);
  }
}
