package io.postern.manager.trigger;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Choices.TriggerType;
import io.postern.manager.definition.Choices.Usage;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.queue.LocalQueue;
import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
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
        || process == null
        || initiation == null
        || obstacle(queue, catalog) != null) {
      return null;
    }
    int minPriority = queue.settings().byPriority() ? defined.get(Attribute.TRIGMPRI) : 0;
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

  /** Why the definitions do not let a queue with TRIGGER fire, or null if they do. */
  static @Nullable String obstacle(LocalQueue queue, Catalog catalog) {
    Definition defined = queue.settings().definition();
    String process = defined.get(Attribute.PROCESS);
    String initiationName = defined.get(Attribute.INITQ);
    LocalQueue initiation = catalog.localQueue(initiationName);
    int minPriority = defined.get(Attribute.TRIGMPRI);
    if (!defined.get(Attribute.GET)) {
      return "The queue has GET(DISABLED)";
    } else if (process.isEmpty()) {
      return "The queue has no PROCESS";
    } else if (catalog.find(ObjectType.PROCESS, process) == null) {
      return "PROCESS(" + process + ") is not defined";
    } else if (initiationName.isEmpty()) {
      return "The queue has no INITQ";
    } else if (initiation == null) {
      return "INITQ(" + initiationName + ") is not defined as a local queue";
    } else if (!queue.settings().byPriority() && defined.get(Attribute.DEFPRTY) < minPriority) {
      return "With MSGDLVSQ(FIFO) every message counts as DEFPRTY(%s), which is below TRIGMPRI(%s)"
          .formatted(defined.get(Attribute.DEFPRTY), minPriority);
    }
    String unfit = unfitToInitiate(initiation.settings().definition());
    return unfit == null ? null : "INITQ(" + initiationName + ") has " + unfit;
  }

  /** The attribute that keeps a queue from being an initiation queue, if any does. */
  private static @Nullable String unfitToInitiate(Definition queue) {
    if (!queue.get(Attribute.PUT)) {
      return "PUT(DISABLED)";
    } else if (!queue.get(Attribute.GET)) {
      return "GET(DISABLED)";
    } else if (queue.get(Attribute.USAGE) == Usage.XMITQ) {
      return "USAGE(XMITQ)";
    }
    // Trigger messages would cause more of them.
    return isTriggered(queue) ? "TRIGGER itself" : null;
  }

  /** The trigger message, as it is put on the initiation queue. */
  Envelope encode(MessageId id, long nowMs, String manager) {
    Descriptor descriptor =
        new Descriptor(
            id,
            BodyType.BYTES,
            false,
            initiationQueue.settings().definition().get(Attribute.DEFPRTY),
            nowMs,
            0,
            0,
            Address.queue(initiationQueue.name()),
            null,
            null,
            null,
            TriggerMessage.MANAGER_USER,
            manager,
            0);
    return Envelope.encode(descriptor, message.properties(manager), message.body());
  }
}
