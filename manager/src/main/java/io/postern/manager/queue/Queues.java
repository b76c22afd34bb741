package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.IntContainer;
import com.carrotsearch.hppc.IntObjectHashMap;
import io.postern.manager.definition.Definition;
import io.postern.manager.state.JournalRecord.DelayElapsed;
import io.postern.manager.state.JournalRecord.Delivered;
import io.postern.manager.state.JournalRecord.Placement;
import io.postern.manager.state.JournalRecord.Removed;
import io.postern.manager.state.JournalRecord.Returned;
import io.postern.manager.state.JournalRecord.Stored;
import io.postern.manager.state.Log;
import io.postern.manager.state.QueuedMessages;
import io.postern.manager.state.Slots;
import io.postern.manager.trace.Actor;
import io.postern.manager.turn.LongJobs;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Envelope;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The life of a message on a local queue. It is stored, enqueued in its lane, delivered to a
 * reader, and then removed or requeued; docs/architecture.md shows the states. A slot that is in no
 * lane has exactly one holder, which must enqueue, requeue or remove it, even if its queue has been
 * deleted meanwhile.
 *
 * <p>Owned by the core's thread.
 */
public final class Queues {
  /** The heap of an empty queue, with its definition and its place in the catalog. */
  public static final int QUEUE_BYTES = 2500;

  /** A step of dispatch is about one look at one message. */
  private static final int STEPS_PER_DISPATCH = 16_384;

  /** The most steps that one queue takes before the next has its turn. */
  private static final int STEPS_PER_QUEUE = 8192;

  /** What each new message adds to the next dispatch, so that readers can keep up with senders. */
  private static final int STEPS_PER_MESSAGE = 8;

  private final Log log;
  private final Slots slots;
  private final MessageCache cache;
  private final Scheduler scheduler;
  private final LongJobs jobs;
  private final Expiry expiry;
  private final Redelivery redelivery;
  private final Requeuer requeuer;
  private final IdlePins idlePins;
  private final Tracer tracer;
  private final IntObjectHashMap<LocalQueue> byId = new IntObjectHashMap<>();
  private final ArrayDeque<Dispatcher> awake = new ArrayDeque<>();
  private IntConsumer reportedMessageSettled = slot -> {};
  private int lastId;
  private long enqueued;

  public Queues(
      Log log,
      MessageCache cache,
      Scheduler scheduler,
      LongJobs jobs,
      UndeliveredHandler undelivered) {
    this.jobs = jobs;
    this.log = log;
    this.cache = cache;
    this.scheduler = scheduler;
    slots = log.state().slots();
    expiry = new Expiry(this, jobs, undelivered);
    redelivery = new Redelivery(this, log, jobs, undelivered);
    requeuer = new Requeuer(this, redelivery);
    idlePins = new IdlePins(log.budget());
    tracer = new Tracer(this);
  }

  Slots slots() {
    return slots;
  }

  public QueuedMessages messages() {
    return slots;
  }

  public MessageCache cache() {
    return cache;
  }

  public Tracer tracer() {
    return tracer;
  }

  public Staging staging() {
    return cache.staging();
  }

  public MemoryBudget budget() {
    return log.budget();
  }

  Scheduler scheduler() {
    return scheduler;
  }

  Expiry expiry() {
    return expiry;
  }

  IdlePins idlePins() {
    return idlePins;
  }

  /** Makes an empty queue. Recovery must be over, or the id could be a stored message's. */
  public LocalQueue create(Definition definition, boolean durable) {
    do {
      lastId = lastId % Integer.MAX_VALUE + 1;
    } while (byId.containsKey(lastId));
    return add(new LocalQueue(lastId, definition, durable, this));
  }

  /** Reopens a queue that a register names, before {@link #recover}. */
  public LocalQueue reopen(int id, Definition definition) {
    lastId = Math.max(lastId, id);
    return add(new LocalQueue(id, definition, true, this));
  }

  private LocalQueue add(LocalQueue queue) {
    byId.put(queue.id(), queue);
    tracer.count(queue.settings(), 1);
    budget().charge(MemoryUse.STORED, QUEUE_BYTES);
    return queue;
  }

  /** Deletes a queue at once. Its messages are removed over the turns that follow. */
  public void delete(LocalQueue queue) {
    byId.remove(queue.id());
    queue.markDeleted();
    jobs.start(() -> purgeOne(queue));
  }

  private boolean purgeOne(LocalQueue queue) {
    if (!queue.delayed.isEmpty()) {
      purge(queue, queue.delayed.removeFirst());
    } else if (queue.backlog.size() > 0) {
      int slot = queue.backlog.first();
      queue.backlog.unlink(slot);
      purge(queue, slot);
    } else {
      budget().charge(MemoryUse.STORED, -QUEUE_BYTES);
      tracer.count(queue.settings(), -1);
      return false;
    }
    return true;
  }

  private void purge(LocalQueue queue, int slot) {
    tracer.purged(queue, slot);
    remove(slot);
  }

  /** The queue of a message, unless that has been deleted. */
  public @Nullable LocalQueue of(int slot) {
    return byId.get(slots.queue(slot));
  }

  /**
   * Puts the recovered messages back in their lanes. It writes nothing and allocates nothing for
   * them, so a restart needs no more heap than the run before.
   *
   * @param held the slots that prepared transactions and channels in doubt hold
   */
  public void recover(IntContainer held) {
    SlotChain orphans = new SlotChain(slots);
    MessageGroupRecovery groups = new MessageGroupRecovery(slots, jobs, cache);
    for (int slot = slots.firstFrom(0); slot != NONE; slot = slots.firstFrom(slot + 1)) {
      lastId = Math.max(lastId, slots.queue(slot));
      LocalQueue queue = of(slot);
      if (queue != null) {
        queue.depth++;
      }
      if (held.contains(slot)) {
        if (queue != null && slots.has(slot, Slots.DELIVERED)) {
          groups.add(slot, queue);
        }
        continue;
      }
      if (slots.has(slot, Slots.DELIVERED)) {
        // Not journalled, since another restart would reach the same result.
        log.write(new Returned(slot, slots.backouts(slot), true), false);
      }
      if (queue == null) {
        orphans.add(slot);
      } else if (slots.has(slot, Slots.DELAYED)) {
        enqueue(slot);
      } else if (slots.backouts(slot) > 0 && queue.settings().isPoison(slots.backouts(slot))) {
        redelivery.addPoison(slot, queue);
      } else {
        queue.backlog.addUnsorted(slot, queue.laneFor(slots.priority(slot)));
        expiry.watch(slot);
      }
    }
    for (var queue : byId.values()) {
      queue.value.backlog.sort();
    }
    // Recovery may not be on the core's thread, where reads complete, so reads start later.
    scheduler.soon(
        () -> {
          groups.start();
          redelivery.movePoison();
          jobs.start(() -> orphans.takeFirst(this::remove));
        });
  }

  /**
   * Stores one message for some queues, as one record and one buffer.
   *
   * @param holder takes each new slot, to {@link #enqueue} now or later
   */
  public void store(Envelope message, List<LocalQueue> targets, IntConsumer holder) {
    boolean delayed = message.deliveryTime() != 0 && message.deliveryTime() > scheduler.nowMs();
    long sequence = log.state().nextSequence();
    List<Placement> placements = new ArrayList<>(targets.size());
    boolean anyDurable = false;
    boolean keep = true;
    for (LocalQueue queue : targets) {
      boolean durable = queue.isDurable() && (message.persistent() || keepsAnyway(queue, message));
      int flags = (durable ? Slots.DURABLE : 0) | (delayed ? Slots.DELAYED : 0);
      placements.add(new Placement(slots.reserve(), queue.id(), sequence, 0, flags));
      anyDurable |= durable;
      keep &= cache.shouldKeep(message, queue);
    }
    // With no room on disk, a message that was guaranteed room stays in the budget's headroom.
    keep = keep || (!anyDurable && !log.journal().hasRoomFor(message.size()));
    log.write(
        new Stored(placements, message, message.size(), staging().fragmentsOf(message)),
        anyDurable || !keep);
    cache.keep(keep ? placements : worthKeeping(message, placements), message);
    for (int i = 0; i < targets.size(); i++) {
      LocalQueue queue = targets.get(i);
      int slot = placements.get(i).slot();
      queue.depth++;
      queue.puts++;
      queue.lastPutMs = scheduler.turnMs();
      tracer.put(queue, slot, message);

      holder.accept(slot);
    }
  }

  /** NPMCLASS(HIGH) keeps a non-persistent message, but never at the cost of refusing it. */
  private boolean keepsAnyway(LocalQueue queue, Envelope message) {
    return queue.settings().keepsNonPersistent() && log.journal().hasRoomFor(message.size());
  }

  private List<Placement> worthKeeping(Envelope message, List<Placement> copies) {
    return copies.stream()
        .filter(copy -> cache.shouldKeep(message, byId.get(copy.queue())))
        .toList();
  }

  /** Lets readers have a stored message, now or at its delivery time. */
  public void enqueue(int slot) {
    if (slots.has(slot, Slots.DELAYED) && of(slot) != null) {
      byId.get(slots.queue(slot)).delayed.add(slot);
      return;
    }
    enqueued++;
    LocalQueue queue = insert(slot);
    if (queue != null && !queue.listeners.isEmpty()) {
      queue.listeners.forEach(listener -> listener.arrived(slots.priority(slot), slots.body(slot)));
    }
  }

  void delayElapsed(LocalQueue queue, int slot) {
    queue.delaysElapsed++;
    log.change(slot, new DelayElapsed(slot, log.state().nextSequence()));
    enqueue(slot);
  }

  /** Enqueues messages that no reader may see before a position is durable. */
  public void enqueueAfter(long position, IntArrayList stored) {
    for (int i = 0; i < stored.size(); i++) {
      LocalQueue queue = of(stored.get(i));
      if (queue != null) {
        queue.hideUntil(position);
      }
      enqueue(stored.get(i));
    }
  }

  void reinsert(int slot) {
    LocalQueue queue = insert(slot);
    if (queue != null) {
      queue.groups.settled(slot);
      queue.listeners.forEach(QueueListener::returned);
    }
  }

  private @Nullable LocalQueue insert(int slot) {
    LocalQueue queue = of(slot);
    if (queue == null) {
      remove(slot);
    } else {
      queue.backlog.insert(slot, queue.laneFor(slots.priority(slot)));
      expiry.watch(slot);
      queue.dispatcher.messageAvailable();
    }
    return queue;
  }

  /** Records that a message is on its way to an application. */
  public void markDelivered(int slot) {
    log.change(slot, new Delivered(slot));
  }

  /** The number that a message's next delivery has, counting from one. */
  public int deliveryCount(int slot) {
    return slots.backouts(slot) + (slots.has(slot, Slots.POSSIBLY_DELIVERED) ? 2 : 1);
  }

  /**
   * Returns a delivered message to its queue. A large number is spread over several turns, during
   * which their queues deliver nothing.
   */
  public void requeue(int slot, DeliveryOutcome outcome, Actor holder) {
    settling(slot);
    tracer.returning(slot, outcome, holder);
    requeuer.add(slot, outcome);
  }

  /** As {@link #requeue}, but always in this write batch, for a settlement that is answered. */
  public void requeueNow(int slot, DeliveryOutcome outcome, Actor holder) {
    settling(slot);
    tracer.returning(slot, outcome, holder);
    redelivery.requeue(slot, outcome);
  }

  /** Names who is told when a message that asks for reports is requeued or removed. */
  public void onReportedMessageSettled(IntConsumer listener) {
    reportedMessageSettled = listener;
  }

  private void settling(int slot) {
    if (slots.wantsReport(slot)) {
      reportedMessageSettled.accept(slot);
    }
  }

  public void remove(int slot) {
    settling(slot);
    LocalQueue queue = of(slot);
    if (queue != null) {
      queue.depth--;
      queue.removals++;
      queue.groups.settled(slot);
      if (!queue.listeners.isEmpty()) {
        queue.listeners.forEach(listener -> listener.removed(slot));
      }
    }
    cache.drop(slot);
    log.change(slot, new Removed(slot));
  }

  /** Notes that a prepared branch takes (1) or gives up (-1) a message that is in no lane. */
  public void countPrepared(int slot, int sign) {
    LocalQueue queue = of(slot);
    if (queue != null) {
      queue.addPrepared(sign);
    }
    if (sign > 0) {
      Holder.PREPARED_BRANCH.mark(slots, slot);
    }
  }

  /** Every message of a queue, whoever holds it. */
  public QueueContents contentsOf(LocalQueue queue) {
    return new QueueContents(queue, this, redelivery);
  }

  /** Removes a delivered message that has expired. */
  public void expire(int slot) {
    expiry.expire(slot);
  }

  void schedule(Dispatcher dispatcher) {
    awake.add(dispatcher);
  }

  void scheduleFirst(Dispatcher dispatcher) {
    awake.addFirst(dispatcher);
  }

  /** Whether {@link #dispatch} has work. */
  public boolean hasWork() {
    return !awake.isEmpty() || !requeuer.isEmpty();
  }

  /** Runs the dispatchers that have work, for a limited number of steps. */
  public void dispatch() {
    requeuer.nextSlice();
    long stepsLeft = STEPS_PER_DISPATCH + enqueued * STEPS_PER_MESSAGE;
    enqueued = 0;
    while (stepsLeft > 0 && !awake.isEmpty()) {
      stepsLeft -= awake.remove().run(STEPS_PER_QUEUE);
    }
  }
}
