package io.postern.manager.transaction;

import com.carrotsearch.hppc.IntArrayList;
import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.queue.Fate;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.Queues;
import io.postern.manager.routing.Poster;
import io.postern.manager.routing.Posting;
import io.postern.manager.state.Log;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.memory.Use;
import java.util.function.IntConsumer;

/**
 * Settles units of work. A commit is atomic because all of its records are written in one turn, and
 * so in one group of the journal.
 *
 * <p>Owned by the core's thread.
 */
public final class Transactions {
  private static final int POSTING_OVERHEAD = 80;

  private final Log log;
  private final Queues queues;
  private final Poster poster;
  private final IntConsumer admit;
  private int maxSends;
  private long uncommittedBytes;

  public Transactions(Log log, Catalog catalog, Queues queues, Poster poster) {
    this.log = log;
    this.queues = queues;
    this.poster = poster;
    admit = queues::admit;
    maxSends = catalog.manager().number(Attribute.MAXUMSGS);
    catalog.onChange(changed -> maxSends = catalog.manager().number(Attribute.MAXUMSGS));
  }

  /** Makes a send that is its own transaction. */
  public void sendAlone(Posting posting) {
    poster.checkRoom(posting.message(), 0);
    if (posting.route().queue() != null && posting.message().reportOptions() == 0) {
      poster.post(posting, admit);
    } else {
      // Its copies and reports may go to queues that keep nothing on disk, and must wait too.
      long before = log.last();
      IntArrayList stored = new IntArrayList();
      poster.post(posting, stored::add);
      queues.admitAfter(log.writtenSince(before), stored);
    }
  }

  public void send(UnitOfWork work, Posting posting) {
    long bytes = (long) posting.message().size() + POSTING_OVERHEAD;
    if (work.sends.size() >= maxSends) {
      throw Reason.SYNCPOINT_LIMIT_REACHED.because(
          "A transaction may send MAXUMSGS(" + maxSends + ") messages. Commit more often");
    }
    long budgetBytes = log.budget().limitBytes(Use.TRANSACTIONS);
    if (uncommittedBytes > 0 && uncommittedBytes + bytes > budgetBytes) {
      throw Reason.SYNCPOINT_LIMIT_REACHED.because(
          "Open transactions have filled their %s MB. Commit more often, or enlarge the heap"
              .formatted(budgetBytes >> 20));
    }
    poster.checkRoom(posting.message(), uncommittedBytes);
    work.sends.add(posting);
    count(posting, 1);
  }

  private void count(Posting posting, int sign) {
    uncommittedBytes += sign * ((long) posting.message().size() + POSTING_OVERHEAD);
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
    work.taken.clear();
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
    for (Posting posting : work.sends) {
      LocalQueue queue = posting.route().queue();
      if (queue != null && queue.isDeleted()) {
        work.doom(Reason.UNKNOWN_OBJECT_NAME.because("Queue " + queue.name() + " was deleted"));
      }
    }
    Refusal doom = work.doom;
    if (doom != null) {
      rollback(work);
      throw Reason.BACKED_OUT.because("The transaction was rolled back: " + doom.getMessage());
    }
    IntArrayList stored = new IntArrayList(work.sends.size());
    IntConsumer holder = stored::add;
    for (Posting posting : work.sends) {
      poster.post(posting, holder);
      count(posting, -1);
    }
    work.sends.clear();
    for (int i = 0; i < work.taken.size(); i++) {
      poster.reportDelivery(work.taken.get(i), holder);
    }
    return stored;
  }

  public void rollback(UnitOfWork work) {
    work.sends.forEach(posting -> count(posting, -1));
    work.sends.clear();
    work.doom = null;
    backOutAll(work.taken);
  }

  void removeAll(IntArrayList held) {
    for (int i = 0; i < held.size(); i++) {
      queues.remove(held.get(i));
    }
    held.clear();
  }

  void backOutAll(IntArrayList held) {
    for (int i = 0; i < held.size(); i++) {
      queues.giveBack(held.get(i), Fate.BACKED_OUT);
    }
    held.clear();
  }
}
