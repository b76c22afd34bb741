package io.postern.manager.turn;

import java.util.ArrayDeque;

/**
 * Group commit: decides how long a small write batch stays open, so that more sessions share its
 * sync. A session that has just been answered often sends its next request in less time than a sync
 * takes. Without the wait, a sender and a consumer would alternate syncs, each at half speed.
 *
 * <p>Only sessions that were prompt last time are waited for, so a lone sender never waits, and no
 * wait is longer than two syncs. Owned by the core's thread.
 */
final class GroupCommitWindow {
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

  private long syncNs;
  private boolean waiting;

  /** How many sessions have returned since the last submit. A wait delays all of them. */
  private int returned;

  private long waitEndsNs;

  /** One session's recent timing. */
  static final class SessionHistory {
    private long answeredNs;
    private boolean answered;
    private boolean prompt;
    private boolean listed;
    private int penalty;
  }

  /** The last answer that a session was waiting for has left. */
  void answered(SessionHistory session, long nowNs) {
    session.answered = true;
    session.answeredNs = nowNs;
    session.penalty = Math.max(0, session.penalty - 1);
    if (session.prompt && !session.listed && session.penalty <= MISS_PENALTY) {
      session.listed = true;
      expected.add(session);
    }
  }

  /** A session has asked for something that needs a sync. */
  void requested(SessionHistory session, long nowNs) {
    if (session.answered) {
      session.answered = false;
      returned++;
      session.prompt = isRecent(session, nowNs);
    }
  }

  private boolean isRecent(SessionHistory session, long nowNs) {
    return nowNs - session.answeredNs < PROMPT_SYNCS * syncNs;
  }

  /** How much longer to keep the write batch open. Zero means that the caller submits it now. */
  long waitLeftNs(long nowNs, long typicalSyncNs) {
    syncNs = typicalSyncNs;
    if (!waiting) {
      waiting = true;
      waitEndsNs = nowNs + Math.min(WAIT_SYNCS * syncNs, MAX_WAIT_NS);
    }
    while (!expected.isEmpty()) {
      SessionHistory session = expected.element();
      if (session.answered && nowNs - waitEndsNs >= 0) {
        // One miss is forgiven, since a single pause in a client can make all its sessions late.
        session.penalty += MISS_PENALTY * (session.penalty == 0 ? 1 : Math.max(1, returned));
      } else if (session.answered && isRecent(session, nowNs)) {
        return waitEndsNs - nowNs;
      }
      expected.remove().listed = false;
    }
    return 0;
  }

  /** The open write batch has been submitted. */
  void submitted() {
    waiting = false;
    returned = 0;
    while (!expected.isEmpty()) {
      expected.remove().listed = false;
    }
  }
}
