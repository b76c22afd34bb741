package io.postern.manager.queue;

import static io.postern.manager.definition.Attribute.BOTHRESH;
import static io.postern.manager.definition.Attribute.GET;
import static io.postern.manager.definition.Attribute.MAXDEPTH;
import static io.postern.manager.definition.Attribute.MAXMSGL;
import static io.postern.manager.definition.Attribute.MSGDLVSQ;
import static io.postern.manager.definition.Attribute.MSGTRACE;
import static io.postern.manager.definition.Attribute.NPMCLASS;
import static io.postern.manager.definition.Attribute.RDLVDLY;
import static io.postern.manager.definition.Attribute.RDLVMAX;
import static io.postern.manager.definition.Attribute.RDLVSEQ;
import static io.postern.manager.definition.Attribute.USAGE;

import io.postern.manager.definition.Choices.DeliveryOrder;
import io.postern.manager.definition.Choices.Usage;
import io.postern.manager.definition.Definition;
import io.postern.transport.BackOff;

/** A local queue's definition, with what each message needs of it at hand. */
public record QueueSettings(
    Definition definition,
    boolean getEnabled,
    boolean byPriority,
    boolean isTransmissionQueue,
    boolean keepsNonPersistent,
    boolean traced,
    int maxDepth,
    int maxLength) {
  private static final int IMMEDIATE_REDELIVERIES = 3;
  private static final int AUTOMATIC_DELAY_MS = 1000;

  static QueueSettings of(Definition queue) {
    return new QueueSettings(
        queue,
        queue.get(GET),
        queue.get(MSGDLVSQ) == DeliveryOrder.PRIORITY,
        queue.get(USAGE) == Usage.XMITQ,
        queue.get(NPMCLASS),
        queue.get(MSGTRACE),
        queue.get(MAXDEPTH).equals(MAXDEPTH.defaultValue())
            ? Integer.MAX_VALUE
            : queue.get(MAXDEPTH),
        queue.get(MAXMSGL));
  }

  boolean isPoison(int backouts) {
    int threshold = definition.get(BOTHRESH);
    return threshold > 0 && backouts >= threshold;
  }

  /** How many messages may wait out a redelivery delay before the queue hands out no more. */
  int maxDelayedRedeliveries(int consumers) {
    return switch (definition.get(RDLVSEQ)) {
      case RELAXED -> Integer.MAX_VALUE;
      case STRICT -> 1;
      case AUTO -> Math.max(1, consumers);
    };
  }

  long redeliveryDelayMs(int backouts) {
    int firstMs = definition.get(RDLVDLY);
    int capMs = definition.get(RDLVMAX);
    if (firstMs >= 0) {
      return BackOff.delayMs(firstMs, backouts, Math.max(firstMs, capMs));
    }
    return backouts <= IMMEDIATE_REDELIVERIES
        ? 0
        : BackOff.delayMs(AUTOMATIC_DELAY_MS, backouts - IMMEDIATE_REDELIVERIES, capMs);
  }
}
