package io.postern.manager.transaction;

import com.carrotsearch.hppc.IntArrayList;
import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.queue.DeliveryOutcome;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.Queues;
import io.postern.manager.queue.Staging;
import io.postern.manager.routing.Capacity;
import io.postern.manager.routing.DeadLetter;
import io.postern.manager.routing.DuplicateKey;
import io.postern.manager.routing.DuplicateKeys;
import io.postern.manager.routing.RoutedMessage;
import io.postern.manager.routing.Router;
import io.postern.manager.state.Log;
import io.postern.manager.trace.Actor;
import io.postern.manager.trace.TraceEvent.Kind;
import io.postern.manager.transaction.Transaction.PendingReject;
import io.postern.manager.transaction.Transaction.PendingSend;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.BranchId;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Envelope;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Commits and rolls back transactions. A commit is atomic because all of its records are written in
 * one turn, and so in one write batch of the journal.
 *
 * <p>Owned by the core's thread.
 */
public final class TransactionCoordinator {
  private static final int SEND_OVERHEAD = 100;

  /** The heap of the route to a SUB's queue or a STREAMQ, or of a copy that waits to take one. */
  private static final int ROUTE_BYTES = 160;

  private final Log log;
  private final Queues queues;
  private final Router router;
  private final Capacity capacity;
  private final Staging staging;
  private final MemoryAccount memory;
  private final LongMessageReservation reservation;
  private final IntConsumer enqueue;
  private int maxSends;

  public TransactionCoordinator(
      Log log, Scheduler scheduler, Catalog catalog, Queues queues, Router router) {
    this.log = log;
    this.queues = queues;
    this.router = router;
    capacity = router.capacity();
    staging = queues.staging();
    memory = log.budget().account(MemoryUse.TRANSACTIONS);
    reservation = new LongMessageReservation(log.budget(), scheduler, this::abort);
    enqueue = queues::enqueue;
    maxSends = catalog.manager().get(Attribute.MAXUMSGS);
    catalog.onChange(changed -> maxSends = catalog.manager().get(Attribute.MAXUMSGS));
  }

  /**
   * Makes a send that is its own transaction.
   *
   * @param promised as for {@link Capacity#checkNew}
   * @param recordSequence writes the session's sequence number. Without that a client would repeat
   *     a persistent send after a restart, even if all of its copies went to queues that are not
   *     durable.
   */
  public void sendNonTransacted(RoutedMessage routed, boolean promised, Runnable recordSequence) {
    Envelope message = routed.message();
    capacity.checkNew(routed, promised);
    LocalQueue queue = routed.route().queue();
    if (queue != null
        && message.reportOptions() == 0
        && routed.copies().isEmpty()
        && routed.key() == null
        && (queue.isDurable() || !message.persistent())) {
      router.put(routed, enqueue);
      return;
    }
    // Its copies and reports may go to queues that keep nothing on disk, and must wait too.
    long before = log.last();
    IntArrayList stored = new IntArrayList();
    router.put(routed, stored::add);
    if (message.persistent() && !stored.isEmpty() && log.last() == before) {
      recordSequence.run();
    }
    queues.enqueueAfter(log.writtenSince(before), stored);
  }

  public void send(Transaction work, RoutedMessage routed) {
    Envelope message = routed.message();
    int copies = capacity.copiesOf(routed);
    long messageBytes = MemoryBudget.heapBytesOf(message.size());
    // Each publication may have a route of its own, whose name is as long as the descriptor.
    long bytes =
        messageBytes
            + SEND_OVERHEAD
            + (long) copies * Capacity.COPY_BYTES
            + routed.copiedBytes()
            + (routed.key() == null ? 0 : DuplicateKey.HEAP_BYTES)
            + (long) ROUTE_BYTES * (routed.route().copies().size() + routed.copies().size())
            + (routed.route().queue() == null
                ? SEND_OVERHEAD + routed.route().target().name().length()
                : 0);
    if (work.sends.size() >= maxSends) {
      throw Reason.SYNCPOINT_LIMIT_REACHED.because(
          "A transaction may send MAXUMSGS(" + maxSends + ") messages. Commit more often");
    }
    checkMemory(bytes);
    capacity.checkUncommitted(routed);
    if (!capacity.hasRoomToKeep(message)) {
      if (!reservation.tryAcquire(work, messageBytes)) {
        throw Reason.Q_SPACE_NOT_AVAILABLE.because(
            "The heap has no room for another long message in an open transaction. Commit more often, or enlarge it");
      }
      bytes -= messageBytes;
    }
    PendingSend send =
        new PendingSend(
            routed,
            copies,
            capacity.version(),
            bytes,
            Capacity.diskBytesOf(message, copies)
                + routed.copiedBytes()
                + (routed.key() == null ? 0 : DuplicateKey.DISK_BYTES));
    work.sends.add(send);
    count(send, 1);
  }

  private void checkMemory(long bytes) {
    long budgetBytes = log.budget().limitBytes(MemoryUse.TRANSACTIONS);
    if (memory.bytes() > 0 && memory.bytes() + bytes > budgetBytes) {
      throw Reason.SYNCPOINT_LIMIT_REACHED.because(
          "Open transactions have filled their %s MB. Commit more often, or enlarge the heap"
              .formatted(budgetBytes >> 20));
    }
  }

  DuplicateKeys keys() {
    return router.keys();
  }

  /** Moves all of one transaction's work to another. */
  void move(Transaction from, Transaction to) {
    from.moveTo(to);
    reservation.move(from, to);
  }

  private void abort(Transaction work, Refusal why) {
    dropSends(work);
    work.markRollbackOnly(why);
  }

  private void dropSends(Transaction work) {
    work.sends.forEach(send -> count(send, -1));
    clearSends(work);
  }

  private void clearSends(Transaction work) {
    Transaction.clear(work.sends);
    reservation.release(work);
  }

  private void count(PendingSend send, int sign) {
    RoutedMessage routed = send.routed();
    memory.add(sign * send.heapBytes());
    capacity.addUncommitted(sign * send.diskBytes());
    if (sign > 0) {
      staging.retain(routed.message());
    } else {
      staging.release(routed.message());
    }
    countOnQueues(routed, sign);
  }

  private static void countOnQueues(RoutedMessage routed, int sign) {
    LocalQueue queue = routed.route().queue();
    if (queue != null) {
      queue.addUncommitted(sign);
    }
    for (int i = 0; i < routed.copies().size(); i++) {
      countOnQueues(routed.copies().get(i), sign);
    }
  }

  /** Accepts what was taken, and leaves the sends and rejects open. */
  public void acknowledge(Transaction work) {
    for (int i = 0; i < work.taken.size(); i++) {
      accept(work.taken.get(i), work, false);
    }
    Transaction.clear(work.taken);
  }

  /** Removes a delivered message: at the commit if it is transacted, and otherwise at once. */
  public void accept(int slot, Transaction work, boolean transacted) {
    if (transacted) {
      work.take(slot);
    } else {
      router.deliveryReports().send(slot, enqueue);
      queues.tracer().record(slot, Kind.CONSUMED, work.owner(), "");
      queues.remove(slot);
    }
  }

  /**
   * As {@link #accept}, but moves the message to its backout or dead-letter queue. Its content must
   * be in memory. A refusal changes nothing.
   */
  public void reject(int slot, DeadLetter.Cause why, Transaction work, boolean transacted) {
    Envelope message = queues.messages().body(slot);
    if (message == null || (transacted && !capacity.hasRoomToKeep(message))) {
      throw Reason.Q_SPACE_NOT_AVAILABLE.because(
          "The heap has no room to move a long message that was rejected. Try again, or enlarge it");
    }
    if (transacted) {
      long bytes =
          MemoryBudget.heapBytesOf(message.size()) + SEND_OVERHEAD + 2L * why.text().length();
      checkMemory(bytes);
      memory.add(bytes);
      work.rejects.add(new PendingReject(slot, message, why, bytes));
    } else {
      setAside(slot, message, why, enqueue);
      removeRejected(slot, work.owner());
    }
  }

  private void setAside(int slot, Envelope message, DeadLetter.Cause why, IntConsumer holder) {
    LocalQueue queue = queues.of(slot);
    if (queue != null) {
      router.disposal().reject(message, queue, why, holder);
    }
  }

  private void removeRejected(int slot, Actor consumer) {
    queues.tracer().record(slot, Kind.MOVED, consumer, "It was rejected");
    queues.remove(slot);
  }

  /**
   * Adds the rejected messages to the end of those taken, to be removed or backed out with them.
   */
  private void takeRejects(Transaction work) {
    for (PendingReject reject : work.rejects) {
      memory.add(-reject.heapBytes());
      work.take(reject.slot());
    }
    Transaction.clear(work.rejects);
  }

  /**
   * Commits, or else rolls back and says why.
   *
   * @param recordSequence writes what must be durable together with the commit
   */
  public void commit(Transaction work, Runnable recordSequence) {
    int accepted = work.taken.size();
    IntArrayList stored = storeAll(work, null, false);
    while (work.taken.size() > accepted) {
      removeRejected(work.taken.removeLast(), work.owner());
    }
    removeAll(work.taken, Kind.CONSUMED, work.owner());
    recordSequence.run();
    queues.enqueueAfter(log.last(), stored);
  }

  /**
   * Stores the rejects, sends and reports without enqueuing them. On failure it rolls back.
   *
   * @param branch the branch that is being prepared, or null for a commit
   * @param needsDisk whether a full disk refuses it even if it sends nothing persistent
   */
  IntArrayList storeAll(Transaction work, @Nullable BranchId branch, boolean needsDisk) {
    IntArrayList stored = new IntArrayList(work.sends.size());
    IntConsumer holder = stored::add;
    try {
      if (work.rollbackCause != null) {
        throw work.rollbackCause;
      }
      checkStillPossible(work, needsDisk);
      for (PendingReject reject : work.rejects) {
        setAside(reject.slot(), reject.message(), reject.why(), holder);
      }
    } catch (Refusal cause) {
      removeAll(stored, Kind.ROLLED_BACK, work.owner());
      rollback(work);
      throw Reason.BACKED_OUT.because("The transaction was rolled back: " + cause.getMessage());
    }
    for (PendingSend send : work.sends) {
      router.put(send.routed(), branch, holder);
      count(send, -1);
    }
    clearSends(work);
    for (int i = 0; i < work.taken.size(); i++) {
      router.deliveryReports().send(work.taken.get(i), holder);
    }
    takeRejects(work);
    return stored;
  }

  /** Since the sends were taken, queues may have gone, subscriptions come, and the disk filled. */
  private void checkStillPossible(Transaction work, boolean needsDisk) {
    long newCopies = 0;
    boolean writes = needsDisk;
    for (PendingSend send : work.sends) {
      checkQueuesExist(send.routed());
      if (send.version() != capacity.version()) {
        newCopies += capacity.copiesOf(send.routed()) - send.copies();
      }
      DuplicateKey key = send.routed().key();
      if (key != null) {
        keys().checkNotHeld(key);
      }
      writes |= key != null || send.routed().message().persistent();
    }
    if (newCopies > 0) {
      capacity.checkHeap(newCopies * Capacity.COPY_BYTES);
    }
    if (writes) {
      // The commit's disk space was reserved, but another program may have taken it.
      capacity.checkDiskForAccepted(0);
    }
  }

  private static void checkQueuesExist(RoutedMessage routed) {
    LocalQueue queue = routed.route().queue();
    if (queue != null && queue.isDeleted()) {
      throw Reason.UNKNOWN_OBJECT_NAME.because("Queue " + queue.name() + " was deleted");
    }
    for (int i = 0; i < routed.copies().size(); i++) {
      checkQueuesExist(routed.copies().get(i));
    }
  }

  public void rollback(Transaction work) {
    dropSends(work);
    work.rollbackCause = null;
    takeRejects(work);
    backOutAll(work.taken, work.owner());
  }

  void removeAll(IntArrayList held, Kind fate, Actor owner) {
    for (int i = 0; i < held.size(); i++) {
      queues.tracer().record(held.get(i), fate, owner, "");
      queues.remove(held.get(i));
    }
    Transaction.clear(held);
  }

  void backOutAll(IntArrayList held, Actor owner) {
    for (int i = 0; i < held.size(); i++) {
      queues.requeue(held.get(i), DeliveryOutcome.BACKED_OUT, owner);
    }
    Transaction.clear(held);
  }
}
