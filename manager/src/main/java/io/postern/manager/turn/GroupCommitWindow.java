package io.postern.manager.turn;

import java.util.ArrayDeque;
import java.util.function.LongSupplier;

/**
 * Group commit by the recent timing of each session. A session that has just been answered often
 * sends its next request in less time than a sync takes. Without the wait, a sender and a consumer
 * would alternate syncs, each at half speed.
 *
 * <p>Only sessions that were prompt last time are waited for, so a lone sender never waits, and no
 * wait is longer than two syncs. Where syncs overlap, a late session can have its own. The wait is
 * then a small part of a sync, and missing it has no penalty.
 *
 * <p>Owned by the core's thread.
 */
public final class GroupCommitWindow implements GroupCommit {
  private static final int WAIT_SYNCS = 2;
  private static final long MAX_WAIT_NS = 2_000_000;

  /**
   * A session is prompt if its next request comes within this many syncs' time, since the loop may
   * be busy in one.
   */
  private static final int PROMPT_SYNCS = 3;

  /**
   * The penalty for a session that missed the window. It decays by one with each answer, and a
   * session whose penalty is above this is not waited for.
   */
  private static final int MISS_PENALTY = 16;

  /** The sessions to wait for, oldest answer first. Those that have returned are skipped. */
  private final ArrayDeque<SessionHistory> expected = new ArrayDeque<>();

  private final LongSupplier clockNs;
  private long syncNs;
  private boolean waiting;

  /** How many sessions have returned since the last submit. A wait delays all of them. */
  private int returned;

  private long waitEndsNs;
  private boolean unawaited;
  private long unawaitedEndsNs;

  public GroupCommitWindow(LongSupplier clockNs) {
    this.clockNs = clockNs;
  }

  /** One session's recent timing. */
  private final class SessionHistory implements Member {
    private long answeredNs;
    private boolean answered;
    private boolean prompt;
    private boolean listed;
    private int penalty;

    @Override
    public void answered() {
      answered = true;
      answeredNs = clockNs.getAsLong();
      penalty = Math.max(0, penalty - 1);
      if (prompt && !listed && penalty <= MISS_PENALTY) {
        listed = true;
        expected.add(this);
      }
    }

    @Override
    public void requested() {
      if (answered) {
        answered = false;
        returned++;
        prompt = isRecent(clockNs.getAsLong());
      }
    }

    boolean isRecent(long nowNs) {
      return nowNs - answeredNs < PROMPT_SYNCS * syncNs;
    }
  }

  @Override
  public Member newMember() {
    return new SessionHistory();
  }

  @Override
  public long waitLeftNs(long typicalSyncNs, int syncDepth) {
    long nowNs = clockNs.getAsLong();
    syncNs = typicalSyncNs;
    if (!waiting) {
      waiting = true;
      long longestNs = longestWaitNs(syncNs);
      waitEndsNs =
          nowNs + (syncDepth == 1 ? longestNs : Math.min(longestNs, syncNs / (2L * syncDepth)));
    }
    while (!expected.isEmpty()) {
      SessionHistory session = expected.element();
      boolean isOver = nowNs - waitEndsNs >= 0;
      if (session.answered && isOver && syncDepth == 1) {
        // One miss is forgiven, since a single pause in a client can make all its sessions late.
        session.penalty += MISS_PENALTY * (session.penalty == 0 ? 1 : Math.max(1, returned));
      } else if (session.answered && !isOver && session.isRecent(nowNs)) {
        return waitEndsNs - nowNs;
      }
      expected.remove().listed = false;
    }
    return 0;
  }

  /** Its sync would only hold up the next one, which can take its records along. */
  @Override
  public long unawaitedWaitLeftNs(long typicalSyncNs) {
    long nowNs = clockNs.getAsLong();
    if (!unawaited) {
      unawaited = true;
      unawaitedEndsNs = nowNs + longestWaitNs(typicalSyncNs);
    }
    return Math.max(0, unawaitedEndsNs - nowNs);
  }

  private static long longestWaitNs(long syncNs) {
    return Math.min(WAIT_SYNCS * syncNs, MAX_WAIT_NS);
  }

  @Override
  public void submitted() {
    waiting = false;
    unawaited = false;
    returned = 0;
    while (!expected.isEmpty()) {
      expected.remove().listed = false;
    }
  }
}
