package io.postern.manager.transaction;

import com.carrotsearch.hppc.IntArrayList;
import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.queue.Fate;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.Queues;
import io.postern.manager.routing.Capacity;
import io.postern.manager.routing.Poster;
import io.postern.manager.routing.Posting;
import io.postern.manager.state.Log;
import io.postern.manager.transaction.UnitOfWork.Send;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.memory.Account;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.Use;
import io.postern.transport.message.Envelope;
import java.util.function.IntConsumer;

/**
 * Settles units of work. A commit is atomic because all of its records are written in one turn, and
 * so in one group of the journal.
 *
 * <p>Owned by the core's thread.
 */
public final class Transactions {
  private static final int POSTING_OVERHEAD = 100;

  private final Log log;
  private final Queues queues;
  private final Poster poster;
  private final Capacity capacity;
  private final Account memory;
  private final ReserveLoan loan;
  private final IntConsumer admit;
  private int maxSends;

  public Transactions(Log log, Scheduler scheduler, Catalog catalog, Queues queues, Poster poster) {
    this.log = log;
    this.queues = queues;
    this.poster = poster;
    capacity = poster.capacity();
    memory = log.budget().account(Use.TRANSACTIONS);
    loan = new ReserveLoan(log.budget(), scheduler, this::doom);
    admit = queues::admit;
    maxSends = catalog.manager().number(Attribute.MAXUMSGS);
    catalog.onChange(changed -> maxSends = catalog.manager().number(Attribute.MAXUMSGS));
  }

  /**
   * Makes a send that is its own transaction.
   *
   * @param promised as for {@link Capacity#checkNew}
   * @param receipt writes that the send has been made. A persistent send is repeated after a
   *     restart unless something says so, even if all of its copies went to queues that are not
   *     durable.
   */
  public void sendAlone(Posting posting, boolean promised, Runnable receipt) {
    Envelope message = posting.message();
    capacity.checkNew(message, poster.copiesOf(posting), promised);
    LocalQueue queue = posting.route().queue();
    if (queue != null
        && message.reportOptions() == 0
        && (queue.isDurable() || !message.persistent())) {
      poster.post(posting, admit);
      return;
    }
    // Its copies and reports may go to queues that keep nothing on disk, and must wait too.
    long before = log.last();
    IntArrayList stored = new IntArrayList();
    poster.post(posting, stored::add);
    if (message.persistent() && !stored.isEmpty() && log.last() == before) {
      receipt.run();
    }
    queues.admitAfter(log.writtenSince(before), stored);
  }

  public void send(UnitOfWork work, Posting posting) {
    Envelope message = posting.message();
    int copies = poster.copiesOf(posting);
    long messageBytes = MemoryBudget.heapBytesOf(message.size());
    // Each publication may have a route of its own, whose name is as long as the descriptor.
    long bytes =
        messageBytes
            + POSTING_OVERHEAD
            + (long) copies * Capacity.COPY_BYTES
            + (posting.route().queue() == null
                ? POSTING_OVERHEAD + posting.route().target().name().length()
                : 0);
    if (work.sends.size() >= maxSends) {
      throw Reason.SYNCPOINT_LIMIT_REACHED.because(
          "A transaction may send MAXUMSGS(" + maxSends + ") messages. Commit more often");
    }
    long budgetBytes = log.budget().limitBytes(Use.TRANSACTIONS);
    if (memory.bytes() > 0 && memory.bytes() + bytes > budgetBytes) {
      throw Reason.SYNCPOINT_LIMIT_REACHED.because(
          "Open transactions have filled their %s MB. Commit more often, or enlarge the heap"
              .formatted(budgetBytes >> 20));
    }
    capacity.checkUncommitted(message, copies);
    if (!capacity.hasRoomToKeep(message)) {
      borrow(work, messageBytes);
      bytes -= messageBytes;
    }
    Send send =
        new Send(
            posting,
            copies,
            capacity.version(),
            Math.toIntExact(bytes),
            Math.toIntExact(Capacity.diskBytesOf(message, copies)));
    work.sends.add(send);
    count(send, 1);
  }

  private void borrow(UnitOfWork work, long bytes) {
    if (!loan.tryLend(work, bytes)) {
      throw Reason.Q_SPACE_NOT_AVAILABLE.because(
          "The heap has no room for another long message in an open transaction. Commit more often, or enlarge it");
    }
  }

  /** Hands all that one unit of work has over to another. */
  void move(UnitOfWork from, UnitOfWork to) {
    from.moveTo(to);
    loan.move(from, to);
  }

  private void doom(UnitOfWork work, Refusal why) {
    dropSends(work);
    work.doom(why);
  }

  private void dropSends(UnitOfWork work) {
    work.sends.forEach(send -> count(send, -1));
    clearSends(work);
  }

  private void clearSends(UnitOfWork work) {
    work.clearSends();
    loan.repay(work);
  }

  private void count(Send send, int sign) {
    Posting posting = send.posting();
    memory.add((long) sign * send.heapBytes());
    capacity.addUncommitted((long) sign * send.diskBytes());
    if (sign > 0) {
      queues.bodies().staging().retain(posting.message());
    } else {
      queues.bodies().staging().release(posting.message());
    }
    LocalQueue queue = posting.route().queue();
    if (queue != null) {
      queue.addUncommitted(sign);
    }
  }

  /** Removes what was taken, and leaves the sends open. */
  public void acknowledge(UnitOfWork work) {
    for (int i = 0; i < work.taken.size(); i++) {
      poster.reportDelivery(work.taken.get(i), admit);
      queues.remove(work.taken.get(i));
    }
    UnitOfWork.clear(work.taken);
  }

  /**
   * Commits, or else rolls back and says why.
   *
   * @param receipt writes what must be durable together with the commit
   */
  public void commit(UnitOfWork work, Runnable receipt) {
    IntArrayList stored = stage(work);
    removeAll(work.taken);
    receipt.run();
    queues.admitAfter(log.last(), stored);
  }

  /** Stores the sends and the delivery reports, out of sight. If it cannot, it rolls back. */
  IntArrayList stage(UnitOfWork work) {
    try {
      checkStillPossible(work);
    } catch (Refusal refusal) {
      work.doom(refusal);
    }
    Refusal doom = work.doom;
    if (doom != null) {
      rollback(work);
      throw Reason.BACKED_OUT.because("The transaction was rolled back: " + doom.getMessage());
    }
    IntArrayList stored = new IntArrayList(work.sends.size());
    IntConsumer holder = stored::add;
    for (Send send : work.sends) {
      poster.post(send.posting(), holder);
      count(send, -1);
    }
    clearSends(work);
    for (int i = 0; i < work.taken.size(); i++) {
      poster.reportDelivery(work.taken.get(i), holder);
    }
    return stored;
  }

  /** Since the sends were taken, queues may have gone, subscriptions come, and the disk filled. */
  private void checkStillPossible(UnitOfWork work) {
    long newCopies = 0;
    boolean writes = false;
    for (Send send : work.sends) {
      LocalQueue queue = send.posting().route().queue();
      if (queue != null && queue.isDeleted()) {
        throw Reason.UNKNOWN_OBJECT_NAME.because("Queue " + queue.name() + " was deleted");
      }
      if (send.version() != capacity.version()) {
        newCopies += poster.copiesOf(send.posting()) - send.copies();
      }
      writes |= send.posting().message().persistent();
    }
    if (newCopies > 0) {
      capacity.checkHeap(newCopies * Capacity.COPY_BYTES);
    }
    if (writes) {
      // What it writes has been set aside, unless another program has taken that.
      capacity.checkDiskForAccepted(0);
    }
  }

  public void rollback(UnitOfWork work) {
    dropSends(work);
    work.doom = null;
    backOutAll(work.taken);
  }

  void removeAll(IntArrayList held) {
    for (int i = 0; i < held.size(); i++) {
      queues.remove(held.get(i));
    }
    UnitOfWork.clear(held);
  }

  void backOutAll(IntArrayList held) {
    for (int i = 0; i < held.size(); i++) {
      queues.giveBack(held.get(i), Fate.BACKED_OUT);
    }
    UnitOfWork.clear(held);
  }
}
