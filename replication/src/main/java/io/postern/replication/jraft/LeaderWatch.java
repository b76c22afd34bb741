package io.postern.replication.jraft;

import io.postern.manager.replica.ReplicaAddress;
import java.util.concurrent.TimeUnit;

/**
 * Brings the election forward when the connection to the leader closes, as it does at once when a
 * process dies. That is safe, since a pre-vote still comes first: it fails unless a majority has
 * lost the leader too. A replica that has stalled puts off standing instead. The control thread
 * owns it.
 */
final class LeaderWatch {
  private static final int SILENCE_MS = 30;
  private static final int SPREAD_MS = 20;

  /** Followers stand in the order of their addresses, this far apart, so votes are not split. */
  private static final int STAGGER_MS = 150;

  private static final long HASTE_NS = TimeUnit.SECONDS.toNanos(1);

  /** Long enough for any other replica to win first. */
  private static final int STALLED_CHECK_MS = 6000;

  private final RaftNode node;
  private boolean stalled;
  private boolean hasty;
  private long hastyUntilNs;
  private long lostInTerm;

  LeaderWatch(RaftNode node) {
    this.node = node;
  }

  void lost(ReplicaAddress replica) {
    if (hasty || stalled || !replica.equals(node.leader())) {
      return;
    }
    ReplicaAddress self = PeerIds.addressOf(node.getServerId());
    int rank = PeerIds.members(PeerIds.without(node.getCurrentConf(), replica)).indexOf(self);
    // Once a term, since a leader that cannot be dialed may still be heard.
    if (rank >= 0 && lostInTerm != node.term()) {
      hasty = true;
      hastyUntilNs = System.nanoTime() + HASTE_NS;
      lostInTerm = node.term();
      node.setPatience(SILENCE_MS + rank * STAGGER_MS, SPREAD_MS, SILENCE_MS);
    }
  }

  /** Returns whether it should be called again soon. */
  boolean step(boolean isStalled) {
    boolean hasteIsOver =
        hasty && (node.term() != lostInTerm || System.nanoTime() - hastyUntilNs > 0);
    if (hasteIsOver || stalled != isStalled) {
      hasty = false;
      stalled = isStalled;
      if (stalled) {
        node.setPatience(
            STALLED_CHECK_MS, JRaftSetup.ELECTION_SPREAD_MS, JRaftSetup.ELECTION_TIMEOUT_MS);
      } else {
        node.resetPatience();
      }
    }
    return hasty;
  }
}
