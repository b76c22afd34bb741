package io.postern.manager.queue;

import io.postern.manager.state.Slots;
import io.postern.manager.trace.Actor;
import io.postern.manager.trace.LogQuota;
import io.postern.manager.trace.TraceBuffer;
import io.postern.manager.trace.TraceBuffer.Ids;
import io.postern.manager.trace.TraceEvent;
import io.postern.manager.trace.TraceEvent.Kind;
import io.postern.manager.trace.TraceQuery;
import io.postern.transport.Printable;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.PropertyNames;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records what happens to the messages of queues with MSGTRACE(ON), and follows those messages to
 * other queues. It logs backouts and operators' removals on every queue. Each method must be called
 * while the slot still holds its message.
 *
 * <p>Owned by the core's thread.
 */
public final class Tracer {
  private static final Logger LOG = LoggerFactory.getLogger(Tracer.class);
  private static final int BACKOUTS_PER_MINUTE = 200;
  private static final int REMOVALS_PER_MINUTE = 1000;

  private final Queues queues;
  private final Slots slots;
  private final TraceBuffer buffer;

  /** Each has its own quota, so that no client can crowd an operator's action out of the log. */
  private final LogQuota backouts;

  private final LogQuota removals;
  private int tracedQueues;

  Tracer(Queues queues) {
    this.queues = queues;
    slots = queues.slots();
    buffer = new TraceBuffer(queues.budget());
    backouts = new LogQuota(LOG, queues.scheduler(), "backouts", BACKOUTS_PER_MINUTE);
    removals = new LogQuota(LOG, queues.scheduler(), "removals by operators", REMOVALS_PER_MINUTE);
  }

  /** Counts a queue that begins (1) or ceases (-1) to have these settings. */
  void count(QueueSettings settings, int sign) {
    tracedQueues += settings.traced() ? sign : 0;
  }

  /** Whether any queue is traced. If none is, a caller need not prepare an event's details. */
  public boolean isOn() {
    return tracedQueues > 0;
  }

  /** Logs the counts that are waiting for the end of their minute, since the core is closing. */
  public void close() {
    backouts.logCounts();
    removals.logCounts();
  }

  /** See {@link TraceBuffer#find}. */
  public List<TraceEvent> find(TraceQuery query) {
    return buffer.find(query);
  }

  void put(LocalQueue queue, int slot, Envelope message) {
    if (isOn() && follows(queue, slot)) {
      Descriptor sent = message.descriptor();
      Actor sender = new Actor("", sent.application(), sent.user(), "", "");
      String deadBecause = Objects.toString(message.property(PropertyNames.DEAD_TEXT), "");
      add(queue, Kind.PUT, Ids.of(message), sender, deadBecause);
    }
  }

  public void record(int slot, Kind kind, Actor actor, String detail) {
    record(slot, null, kind, actor, detail);
  }

  /** The same, for a caller that has the message, which the cache may have dropped. */
  public void record(int slot, @Nullable Envelope message, Kind kind, Actor actor, String detail) {
    LocalQueue queue = isOn() ? queues.of(slot) : null;
    if (queue != null && follows(queue, slot)) {
      add(queue, kind, message != null ? Ids.of(message) : idsOf(slot), actor, detail);
    }
  }

  /** A message goes with its queue, which has been cleared or deleted. */
  void purged(LocalQueue queue, int slot) {
    if (isOn() && follows(queue, slot)) {
      add(queue, Kind.DELETED, idsOf(slot), Actor.MANAGER, "Its queue was cleared or deleted");
    }
  }

  private boolean follows(LocalQueue queue, int slot) {
    return queue.settings().traced() || buffer.known(slots.idHash(slot)) != null;
  }

  private Ids idsOf(int slot) {
    Envelope message = slots.body(slot);
    if (message != null) {
      return Ids.of(message);
    }
    Ids known = buffer.known(slots.idHash(slot));
    return known != null
        ? known
        : new Ids(slots.idHash(slot), slots.correlationHash(slot), null, "");
  }

  private void add(LocalQueue queue, Kind kind, Ids ids, Actor actor, String detail) {
    long nowMs = queues.scheduler().nowMs();
    buffer.add(new TraceBuffer.Entry(nowMs, kind, queue.name(), ids, actor, detail));
  }

  /** A delivery is about to be requeued. */
  void returning(int slot, DeliveryOutcome outcome, Actor actor) {
    if (outcome != DeliveryOutcome.BACKED_OUT) {
      boolean lost = outcome == DeliveryOutcome.POSSIBLY_DELIVERED;
      record(slot, Kind.RELEASED, actor, lost ? "The application may have seen it" : "");
      return;
    }
    int count = slots.backouts(slot) + 1;
    if (isOn()) {
      record(slot, Kind.BACKED_OUT, actor, "Backout " + count);
    }
    LocalQueue queue = queues.of(slot);
    if (queue != null && backouts.admits(queue.name())) {
      log(slot, "on %s was backed out by %s: backout %s".formatted(queue.name(), actor, count));
    }
  }

  void deletedByOperator(int slot, String user) {
    removedByOperator(slot, user, Kind.DELETED, "");
  }

  void movedByOperator(int slot, String user, String target) {
    removedByOperator(slot, user, Kind.MOVED, target);
  }

  private void removedByOperator(int slot, String user, Kind kind, String target) {
    if (isOn()) {
      record(slot, kind, Actor.operator(user), kind == Kind.MOVED ? "To " + target : "");
    }
    LocalQueue queue = queues.of(slot);
    if (queue != null && removals.admits(queue.name())) {
      String action = kind == Kind.MOVED ? "moved to " + target : "deleted";
      log(slot, "on %s was %s by %s".formatted(queue.name(), action, user));
    }
  }

  /** Logs a message's id and its fate. A long message is not read back just for its id. */
  private void log(int slot, String fate) {
    String text = Printable.of(fate);
    int size = slots.size(slot);
    Runnable withoutId = () -> LOG.info("A message of {} bytes {}", size, text);
    if (slots.body(slot) == null && size > queues.budget().longMessageBytes()) {
      withoutId.run();
    } else {
      queues
          .cache()
          .withContent(slot, message -> LOG.info("Message {} {}", message.id(), text), withoutId);
    }
  }
}
