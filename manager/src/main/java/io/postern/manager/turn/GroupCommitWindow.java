package io.postern.manager.turn;

import java.util.ArrayDeque;

/**
 * Decides how long a small group stays open, so that more can share its sync. A session that has
 * just been answered is often back in less time than a sync takes. If the next sync began without
 * it, a sender and a consumer would take turns at the disk, each at half speed.
 *
 * <p>Only sessions that came straight back last time are waited for, so a lone sender never waits,
 * and no wait is longer than two syncs. Owned by the core's thread.
 */
final class GroupCommitWindow {
  private static final int WAIT_SYNCS = 2;
  private static final long MAX_WAIT_NS = 2_000_000;

  /** Coming back may take this many syncs' time, since the loop may be in one when it happens. */
  private static final int PROMPT_SYNCS = 3;

  /** A session may keep one other waiting in vain once in so many answers. */
  private static final int MISS_PENALTY = 16;

  /** In the order of their answers. Those that have come back since are passed over. */
  private final ArrayDeque<SessionHistory> expected = new ArrayDeque<>();

  private long syncNs;
  private boolean waiting;

  /** The sessions that have come back since the last commit, all of which a wait holds up. */
  private int returned;

  private long waitEndsNs;

  /** What is known of one session's habits. */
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

  /** How much longer to keep the open group open. Zero means that the caller commits it now. */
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

  /** The open group has been committed. */
  void submitted() {
    waiting = false;
    returned = 0;
    while (!expected.isEmpty()) {
      expected.remove().listed = false;
    }
  }
}
