package io.postern.manager.turn;

import io.postern.manager.state.Log;
import io.postern.store.Journal;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.net.Transport;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Holds back every externally visible effect, such as an answer, until the records that it depends
 * on are durable.
 *
 * <p>Owned by the core's thread.
 */
public final class Effects {
  private final Log log;
  private final GroupCommit groupCommit;
  private final Set<Transport> open = new LinkedHashSet<>();
  private final List<Outbox> waiting = new ArrayList<>();
  private final ArrayDeque<Deferred> deferred = new ArrayDeque<>();
  private final FlushQueue unflushed = new FlushQueue();
  private long released;

  private record Deferred(long position, Runnable task) {}

  public Effects(Log log, GroupCommit groupCommit) {
    this.groupCommit = groupCommit;
    this.log = log;
    released = log.journal().durable();
  }

  /** Creates the first outbox of a new transport. */
  public Outbox outbox(Transport transport) {
    open.add(transport);
    return outbox(transport, new OutputWindow(this, log.budget(), transport));
  }

  Outbox outbox(Transport transport, OutputWindow window) {
    return new Outbox(this, transport, window, new DurabilityBarrier(log), groupCommit.newMember());
  }

  public void transportClosed(Transport transport) {
    open.remove(transport);
  }

  /** Drops all that is held back, and closes every transport with a reason. */
  public void close(Refusal why) {
    waiting.forEach(Outbox::discard);
    for (Transport transport : List.copyOf(open)) {
      transport.write(Refused.of(Frame.NO_REQUEST, why));
      transport.close();
    }
  }

  /** Runs a task once all that is written so far is durable: at once, if it is already. */
  public void whenDurable(Runnable task) {
    if (log.last() <= released) {
      task.run();
    } else {
      deferred.add(new Deferred(log.last(), task));
    }
  }

  /** Releases the frames and tasks whose records are now durable. */
  public void release() {
    long durable = log.journal().durable();
    if (durable == released) {
      return;
    }
    released = durable;
    log.synced(durable);
    unflushed.spreadOver(log.journal().syncDepth());
    waiting.removeIf(outbox -> outbox.release(durable));
    while (!deferred.isEmpty() && deferred.peek().position() <= durable) {
      deferred.remove().task().run();
    }
  }

  /**
   * Submits the open write batch, unless group commit keeps it open.
   *
   * @return how soon this must be called again, failing any input; {@link Long#MAX_VALUE} for never
   */
  public long submit() {
    if (log.hasSmallBatch()) {
      long waitNs = waitLeftNs();
      if (waitNs > 0) {
        return waitNs;
      }
    }
    if (log.submit()) {
      groupCommit.submitted();
    }
    return Long.MAX_VALUE;
  }

  private long waitLeftNs() {
    Journal journal = log.journal();
    if (log.submitted() > released && !journal.canBeginSync()) {
      // The batch could not be synced before one in flight ends, and a turn follows that.
      // A leader may also have held batches back, and proposes those only at a submit.
      return Long.MAX_VALUE;
    }
    return waiting.isEmpty() && deferred.isEmpty() && !log.hasUrgentBatch()
        ? groupCommit.unawaitedWaitLeftNs(journal.typicalSyncNs())
        : groupCommit.waitLeftNs(journal.typicalSyncNs(), journal.syncDepth());
  }

  public void flush() {
    unflushed.flush();
  }

  /** Whether the flush has left something for the next turn, which is then due at once. */
  public boolean hasUnflushed() {
    return unflushed.isSpreading();
  }

  boolean isDurable(long position) {
    return position <= released;
  }

  void await(Outbox outbox) {
    waiting.add(outbox);
  }

  void wrote(Transport transport, FlushQueue.Urgency urgency) {
    unflushed.add(transport, urgency);
  }
}
