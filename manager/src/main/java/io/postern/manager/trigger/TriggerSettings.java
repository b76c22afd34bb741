package io.postern.manager.trigger;

import static io.postern.manager.definition.Attribute.APPLICID;
import static io.postern.manager.definition.Attribute.APPLTYPE;
import static io.postern.manager.definition.Attribute.ENVRDATA;
import static io.postern.manager.definition.Attribute.GET;
import static io.postern.manager.definition.Attribute.INITQ;
import static io.postern.manager.definition.Attribute.PROCESS;
import static io.postern.manager.definition.Attribute.PUT;
import static io.postern.manager.definition.Attribute.TRIGDATA;
import static io.postern.manager.definition.Attribute.TRIGDPTH;
import static io.postern.manager.definition.Attribute.TRIGGER;
import static io.postern.manager.definition.Attribute.TRIGMPRI;
import static io.postern.manager.definition.Attribute.TRIGSEL;
import static io.postern.manager.definition.Attribute.TRIGTYPE;
import static io.postern.manager.definition.Attribute.USERDATA;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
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
    LocalQueue initiation = catalog.localQueue(defined.text(INITQ));
    Definition process = catalog.find(ObjectType.PROCESS, defined.text(PROCESS));
    if (!isTriggered(defined)
        || !defined.on(GET)
        || process == null
        || initiation == null
        || !canInitiate(initiation)) {
      return null;
    }
    int minPriority = defined.number(TRIGMPRI);
    if (!queue.settings().byPriority()) {
      // All of a FIFO queue's messages count as having its default priority.
      if (defined.number(Attribute.DEFPRTY) < minPriority) {
        return null;
      }
      minPriority = 0;
    }
    return new TriggerSettings(
        queue,
        initiation,
        defined.is(TRIGTYPE, "EVERY"),
        defined.is(TRIGTYPE, "DEPTH") ? defined.number(TRIGDPTH) : 1,
        minPriority,
        defined.text(TRIGSEL),
        catalog.manager().number(Attribute.TRIGINT),
        new TriggerMessage(
            defined.name(),
            process.name(),
            defined.text(TRIGDATA),
            process.text(APPLTYPE),
            process.text(APPLICID),
            process.text(ENVRDATA),
            process.text(USERDATA)));
  }

  /** A transmission queue's channel starts by itself, and needs no trigger. */
  static boolean isTriggered(Definition queue) {
    return queue.on(TRIGGER) && !queue.is(TRIGTYPE, "NONE") && queue.is(Attribute.USAGE, "NORMAL");
  }

  /** An initiation queue that triggered would make trigger messages cause more of them. */
  private static boolean canInitiate(LocalQueue queue) {
    Definition defined = queue.settings().definition();
    return defined.on(PUT)
        && defined.on(GET)
        && !queue.settings().isTransmissionQueue()
        && !isTriggered(defined);
  }
}
