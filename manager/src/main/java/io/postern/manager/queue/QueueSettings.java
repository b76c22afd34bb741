package io.postern.manager.queue;

import static io.postern.manager.definition.Attribute.BOTHRESH;
import static io.postern.manager.definition.Attribute.GET;
import static io.postern.manager.definition.Attribute.MAXDEPTH;
import static io.postern.manager.definition.Attribute.MAXMSGL;
import static io.postern.manager.definition.Attribute.MSGDLVSQ;
import static io.postern.manager.definition.Attribute.RDLVDLY;
import static io.postern.manager.definition.Attribute.RDLVMAX;
import static io.postern.manager.definition.Attribute.RDLVSEQ;
import static io.postern.manager.definition.Attribute.USAGE;

import io.postern.manager.definition.Definition;
import io.postern.transport.BackOff;

/** A local queue's definition, with what each message needs of it already parsed. */
public record QueueSettings(
    Definition definition,
    boolean getEnabled,
    boolean byPriority,
    boolean isTransmissionQueue,
    int maxDepth,
    int maxLength) {
  private static final int IMMEDIATE_REDELIVERIES = 3;
  private static final int AUTOMATIC_DELAY_MS = 1000;

  static QueueSettings of(Definition queue) {
    return new QueueSettings(
        queue,
        queue.on(GET),
        queue.is(MSGDLVSQ, "PRIORITY"),
        queue.is(USAGE, "XMITQ"),
        queue.is(MAXDEPTH, MAXDEPTH.defaultValue()) ? Integer.MAX_VALUE : queue.number(MAXDEPTH),
        queue.number(MAXMSGL));
  }

  boolean isPoison(int backouts) {
    int threshold = definition.number(BOTHRESH);
    return threshold > 0 && backouts >= threshold;
  }

  /** How many messages may wait out a redelivery delay before the queue hands out no more. */
  int maxDelayedRedeliveries(int consumers) {
    return switch (definition.text(RDLVSEQ)) {
      case "RELAXED" -> Integer.MAX_VALUE;
      case "STRICT" -> 1;
      default -> Math.max(1, consumers);
    };
  }

  long redeliveryDelayMs(int backouts) {
    int firstMs = definition.number(RDLVDLY);
    int capMs = definition.number(RDLVMAX);
    if (firstMs >= 0) {
      return BackOff.delayMs(firstMs, backouts, Math.max(firstMs, capMs));
    }
    return backouts <= IMMEDIATE_REDELIVERIES
        ? 0
        : BackOff.delayMs(AUTOMATIC_DELAY_MS, backouts - IMMEDIATE_REDELIVERIES, capMs);
  }
}
