package io.postern.replication.jraft;

import com.alipay.sofa.jraft.core.State;
import com.alipay.sofa.jraft.entity.PeerId;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.replication.peer.Peers;
import io.postern.transport.Reason;
import java.util.Comparator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to hand over the lead. JRaft refuses entries meanwhile, and takes them again if it
 * fails. So proposals are ended for the term before it begins. The control thread owns it.
 */
final class HandOver {
  private static final long LIMIT_NS = TimeUnit.SECONDS.toNanos(3);

  private final RaftNode node;
  private final Leadership leadership;
  private final PeerId successor;
  private final CompletableFuture<Void> result;
  private final long deadlineNs = System.nanoTime() + LIMIT_NS;
  private boolean begun;

  /** Throws a {@link Refusal} if the successor, or with null every replica, is unable. */
  HandOver(
      RaftNode node,
      Leadership leadership,
      Peers peers,
      @Nullable ReplicaAddress wanted,
      CompletableFuture<Void> result) {
    this.node = node;
    this.leadership = leadership;
    this.result = result;
    successor =
        node.getCurrentConf().getPeers().stream()
            .filter(id -> wanted == null || PeerIds.addressOf(id).equals(wanted))
            .filter(id -> PeerIds.isRunning(id, peers))
            .max(Comparator.comparingLong(node::lastIndexOf))
            .orElseThrow(
                () ->
                    Reason.HOST_NOT_AVAILABLE.because(
                        wanted == null
                            ? "No other replica that votes is running, so none can take the lead."
                            : wanted
                                + " is not a running replica that votes, so it cannot take the lead."));
  }

  /** Returns whether it has ended. {@code leader} is the one in the status. */
  boolean step(@Nullable ReplicaAddress leader) {
    ReplicaAddress wanted = PeerIds.addressOf(successor);
    Proposals proposals = leadership.proposals();
    if (wanted.equals(leader)) {
      result.complete(null);
    } else if (System.nanoTime() - deadlineNs > 0
        || (leader != null && node.term() != proposals.term() && leader.equals(node.leader()))) {
      fail();
    } else if (begun) {
      // Leading again means that JRaft has given up.
      if (node.getNodeState() == State.STATE_LEADER) {
        fail();
      }
    } else if (!leadership.isChanging()) {
      proposals.close();
      begun = proposals.isDrained() && node.transferLeadershipTo(successor).isOk();
    }
    return result.isDone();
  }

  private void fail() {
    result.completeExceptionally(
        Reason.HOST_NOT_AVAILABLE.because(
            PeerIds.addressOf(successor) + " did not take the lead in time."));
  }
}
