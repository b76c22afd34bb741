package io.postern.manager.queue;

import io.postern.manager.turn.Scheduler;
import io.postern.store.Journal;
import java.util.ArrayDeque;

/**
 * Sends that the disk has no room for now, but will have once its garbage has been reclaimed. They
 * wait here, so that a disk that is not really full refuses nobody.
 *
 * <p>Owned by the core's thread.
 */
public final class DiskWaiters {
  /** If no send gets room for this long, all are released and then refused. */
  private static final int TIMEOUT_MS = 10_000;

  /** For what a send writes beside its message: placements, and the session's sequence number. */
  private static final int MARGIN_BYTES = 16 * 1024;

  private final Journal journal;
  private final ArrayDeque<Waiter> waiters = new ArrayDeque<>();
  private final Scheduler.Timer timeout;
  private long reclaimableBytes;

  /** Set while even a send that stores nothing must wait, since its commit writes a record. */
  private boolean holdingAll;

  /** Set from a timeout until there is room again. Meanwhile nobody waits. */
  private boolean timedOut;

  private record Waiter(int bytes, Runnable then) {}

  DiskWaiters(Journal journal, Scheduler scheduler) {
    this.journal = journal;
    timeout = scheduler.timer(() -> timedOut = true);
  }

  boolean isHoldingAll() {
    return holdingAll;
  }

  /** Whether a message lacks room that reclaiming can give it. */
  boolean mustWait(int bytes) {
    if (holdingAll || reclaimableBytes == 0) {
      return holdingAll;
    }
    long lackingBytes = (long) bytes + MARGIN_BYTES - journal.space().forMessages();
    timedOut &= lackingBytes > 0;
    return !timedOut && lackingBytes > 0 && lackingBytes <= reclaimableBytes;
  }

  /** Runs a task as soon as a message has room, or reclaiming cannot make any. */
  public void await(int bytes, Runnable then) {
    if (mustWait(bytes)) {
      waiters.add(new Waiter(bytes, then));
    } else {
      then.run();
    }
  }

  /** The room that the first in line is waiting for, or zero. */
  public long wantedBytes() {
    return waiters.isEmpty() ? 0 : (long) waiters.element().bytes() + MARGIN_BYTES;
  }

  /**
   * Takes the reclaimer's latest figures, in every turn, and resumes the sends that need wait no
   * longer.
   *
   * @param shortOfRoom whether the reclaimer needs all the room that is left
   */
  public void update(long reclaimableBytes, boolean shortOfRoom) {
    holdingAll = shortOfRoom;
    this.reclaimableBytes = reclaimableBytes;
    timedOut &= reclaimableBytes > 0;
    while (!waiters.isEmpty() && !mustWait(waiters.element().bytes())) {
      timeout.cancel();
      waiters.remove().then().run();
    }
    if (!waiters.isEmpty()) {
      timeout.scheduleWithin(TIMEOUT_MS);
    }
  }
}
