package io.postern.replication.jraft;

import com.alipay.sofa.jraft.core.State;
import io.postern.manager.replica.GroupStatus;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.replication.peer.Peers;
import io.postern.transport.Reason;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replica once it takes part in its group: the node, and whatever it is doing as leader or about
 * the leader. The control thread owns it.
 */
final class Participant {
  private static final Logger LOG = LoggerFactory.getLogger(Participant.class);

  private final RaftNode node;
  private final LeaderWatch watch;
  private final Applier applier;
  private final Peers peers;
  private final Membership membership;
  private final Executor control;
  private final ServiceProbe serviceProbe;
  private @Nullable Leadership leadership;
  private @Nullable HandOver handOver;

  Participant(
      RaftNode node,
      Applier applier,
      Peers peers,
      Membership membership,
      Executor control,
      Executor service) {
    this.node = node;
    this.applier = applier;
    this.peers = peers;
    this.membership = membership;
    this.control = control;
    watch = new LeaderWatch(node);
    serviceProbe = new ServiceProbe(service, System::nanoTime);
  }

  RaftNode node() {
    return node;
  }

  void lost(ReplicaAddress replica) {
    watch.lost(replica);
  }

  /** Throws a {@link Refusal} unless this replica leads. */
  Leadership leadership() {
    if (leadership == null || !leadership.isElected() || leadership.proposals().isClosed()) {
      ReplicaAddress leader = node.leader();
      boolean known = leader != null && !leader.equals(membership.identity().address());
      throw Reason.Q_MGR_NOT_AVAILABLE.because(
          "This replica does not lead. "
              + (known ? "Ask " + leader + "." : "Try again once one does."));
    }
    return leadership;
  }

  void handOver(@Nullable ReplicaAddress successor, CompletableFuture<Void> result) {
    if (handOver != null) {
      throw Reason.OBJECT_IN_USE.because("The lead is already being handed over.");
    }
    Leadership current = leadership();
    if (membership.identity().address().equals(successor)) {
      result.complete(null);
    } else {
      handOver = new HandOver(node, current, peers, successor, result);
    }
  }

  /** Returns whether it should be called again soon. */
  boolean step(GroupStatus status) {
    boolean stalled = node.isDiskStalled() || serviceProbe.isStalled();
    boolean busy = watch.step(stalled);
    if (handOver != null && handOver.step(status.leader())) {
      handOver = null;
    }
    long term = node.term();
    State state = node.getNodeState();
    boolean leads = state == State.STATE_LEADER;
    if (leads) {
      serviceProbe.send();
    }
    // Even before the state machine hears of the lead, which a stalled one never would.
    if (leads && stalled && node.getCurrentConf().size() > 1) {
      LOG.warn(
          "This replica gives up the lead, since {}.",
          node.isDiskStalled()
              ? "its disk is full or does not answer"
              : "its main thread is stuck");
      node.endTerm(term, false);
      return true;
    }
    if (leadership != null
        && (leadership.proposals().term() != term
            || !(leads || state == State.STATE_TRANSFERRING))) {
      leadership.end();
      leadership = null;
    }
    // The status must show the lead before the state machine hears of it.
    boolean shown = status.term() == term && status.role() != GroupStatus.Role.CANDIDATE;
    if (leadership == null && leads && shown && applier.leaderTerm() == term) {
      leadership = new Leadership(node, applier, peers, membership, control, term);
    }
    if (leadership != null && leads && (handOver == null || leadership.isChanging())) {
      busy |= lead(leadership);
    }
    return busy || handOver != null;
  }

  private boolean lead(Leadership current) {
    long term = current.proposals().term();
    if (current.proposals().isClosed()) {
      // A state machine is elected once a term, so no late proposal can pass for the next one's.
      node.endTerm(term, true);
    } else {
      return current.step();
    }
    return true;
  }
}
