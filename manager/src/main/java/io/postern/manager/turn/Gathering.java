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
final class Gathering {
  private static final int WAIT_SYNCS = 2;
  private static final long LONGEST_WAIT_NS = 2_000_000;

  /** Coming back may take this many syncs' time, since the loop may be in one when it happens. */
  private static final int PROMPT_SYNCS = 3;

  /** A session may keep one other waiting in vain once in so many answers. */
  private static final int MISS_COST = 16;

  /** In the order of their answers. Those that have come back since are passed over. */
  private final ArrayDeque<Guest> expected = new ArrayDeque<>();

  private long syncNs;
  private boolean waiting;

  /** The sessions that have come back since the last commit, all of which a wait holds up. */
  private int present;

  private long waitEndsNs;

  /** What is known of one session's habits. */
  static final class Guest {
    private long answeredNs;
    private boolean answered;
    private boolean prompt;
    private boolean listed;
    private int distrust;
  }

  /** The last answer that a session was waiting for has left. */
  void answered(Guest guest, long nowNs) {
    guest.answered = true;
    guest.answeredNs = nowNs;
    guest.distrust = Math.max(0, guest.distrust - 1);
    if (guest.prompt && !guest.listed && guest.distrust <= MISS_COST) {
      guest.listed = true;
      expected.add(guest);
    }
  }

  /** A session has asked for something that needs a sync. */
  void asked(Guest guest, long nowNs) {
    if (guest.answered) {
      guest.answered = false;
      present++;
      guest.prompt = isRecent(guest, nowNs);
    }
  }

  private boolean isRecent(Guest guest, long nowNs) {
    return nowNs - guest.answeredNs < PROMPT_SYNCS * syncNs;
  }

  /** How much longer to keep the open group open. Zero means that the caller commits it now. */
  long waitLeftNs(long nowNs, long typicalSyncNs) {
    syncNs = typicalSyncNs;
    if (!waiting) {
      waiting = true;
      waitEndsNs = nowNs + Math.min(WAIT_SYNCS * syncNs, LONGEST_WAIT_NS);
    }
    while (!expected.isEmpty()) {
      Guest guest = expected.element();
      if (guest.answered && nowNs - waitEndsNs >= 0) {
        // One miss is forgiven, since a single pause in a client can make all its sessions late.
        guest.distrust += MISS_COST * (guest.distrust == 0 ? 1 : Math.max(1, present));
      } else if (guest.answered && isRecent(guest, nowNs)) {
        return waitEndsNs - nowNs;
      }
      expected.remove().listed = false;
    }
    return 0;
  }

  /** The open group has been committed. */
  void committed() {
    waiting = false;
    present = 0;
    while (!expected.isEmpty()) {
      expected.remove().listed = false;
    }
  }
}
