package io.postern.replication.jraft;

import com.alipay.sofa.jraft.Status;
import com.alipay.sofa.jraft.conf.Configuration;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.replication.peer.Peers;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a leader does in one term besides proposing: it elects the state machine, and changes the
 * configuration, one change at a time. The control thread owns it.
 */
final class Leadership {
  private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);

  /** {@code edit} may throw a {@link Refusal}. */
  private record Change(UnaryOperator<Configuration> edit, CompletableFuture<Void> result) {}

  private final RaftNode node;
  private final Applier applier;
  private final Peers peers;
  private final Membership membership;
  private final Executor control;
  private final Proposals proposals;
  private final Learners learners;
  private final Queue<Change> changes = new ArrayDeque<>();

  /** The index at or after which the entry that elects the state machine is, or 0 before it. */
  private long electionIndex;

  private boolean changing;

  Leadership(
      RaftNode node,
      Applier applier,
      Peers peers,
      Membership membership,
      Executor control,
      long term) {
    this.node = node;
    this.applier = applier;
    this.peers = peers;
    this.membership = membership;
    this.control = control;
    proposals = new Proposals(node, term);
    learners = new Learners(node, peers);
  }

  Proposals proposals() {
    return proposals;
  }

  boolean isElected() {
    return applier.proposals() == proposals;
  }

  boolean isChanging() {
    return changing;
  }

  void add(ReplicaAddress replica, CompletableFuture<Void> result) {
    changes.add(new Change(configuration -> with(configuration, replica), result));
  }

  void remove(ReplicaAddress replica, CompletableFuture<Void> result) {
    changes.add(new Change(configuration -> without(configuration, replica), result));
  }

  private static Configuration with(Configuration configuration, ReplicaAddress replica) {
    if (PeerIds.members(configuration).contains(replica)) {
      throw Reason.OBJECT_ALREADY_EXISTS.because(replica + " is already one of the replicas.");
    }
    try {
      // Every replica must be able to read the new list.
      ReplicaAddress.parse(replica.toString());
    } catch (IllegalArgumentException e) {
      throw Reason.OBJECT_NAME_ERROR.because(String.valueOf(e.getMessage()));
    }
    configuration.addLearner(PeerIds.of(replica, PeerIds.ADDED));
    return configuration;
  }

  private Configuration without(Configuration configuration, ReplicaAddress replica) {
    if (!PeerIds.members(configuration).contains(replica)) {
      throw Reason.UNKNOWN_OBJECT_NAME.because(replica + " is not one of the replicas.");
    }
    Configuration rest = PeerIds.without(configuration, replica);
    long running =
        rest.getPeers().stream()
            .filter(id -> id.equals(node.getServerId()) || PeerIds.isRunning(id, peers))
            .count();
    if (running <= rest.size() / 2) {
      throw Reason.OBJECT_IN_USE.because(
          "Without %s, too few replicas that vote would be running to make a majority."
              .formatted(replica));
    }
    return rest;
  }

  /** Returns whether it should be called again soon. */
  boolean step() {
    if (changing) {
      // JRaft only notices that a new voter has caught up when it acknowledges an entry.
      if (node.getLastAppliedLogIndex() >= node.getLastLogIndex()) {
        node.proposeEmpty(proposals.term(), null);
      }
      return true;
    }
    Configuration configuration = node.getCurrentConf();
    if (!PeerIds.isForming(configuration) && !elect(configuration)) {
      return false;
    }
    Configuration promoted = learners.step(configuration);
    if (promoted != null) {
      change(promoted, new CompletableFuture<Void>());
    } else if (!changes.isEmpty()) {
      Change next = changes.remove();
      try {
        change(next.edit().apply(configuration), next.result());
      } catch (Refusal refusal) {
        next.result().completeExceptionally(refusal);
      }
    }
    return changing || !changes.isEmpty() || !learners.isEmpty();
  }

  /** Returns whether that is done. Until then, the last leader's change may be unfinished. */
  private boolean elect(Configuration configuration) {
    if (electionIndex == 0) {
      electionIndex = node.getLastLogIndex() + 1;
      node.proposeEmpty(proposals.term(), applier.election(proposals));
    }
    boolean elected = isElected();
    if (elected && !PeerIds.members(configuration).equals(membership.identity().members())) {
      committed(configuration, electionIndex);
    }
    return elected;
  }

  private void change(Configuration next, CompletableFuture<Void> result) {
    changing = true;
    long index = node.getLastLogIndex() + 1;
    node.changePeers(next, status -> control.execute(() -> changed(next, index, status, result)));
    node.proposeEmpty(proposals.term(), null);
  }

  private void changed(
      Configuration next, long index, Status status, CompletableFuture<Void> result) {
    changing = false;
    if (status.isOk()) {
      committed(next, index);
      LOG.info(
          "The replicas are {}, and those that vote are {}.",
          ReplicaAddress.join(PeerIds.members(next)),
          ReplicaAddress.join(PeerIds.members(new Configuration(next.getPeers()))));
      // The caller then finds the change in the status, which is refreshed between the two tasks.
      control.execute(() -> result.complete(null));
    } else {
      result.completeExceptionally(interrupted());
    }
  }

  private void committed(Configuration configuration, long index) {
    membership.learn(membership.identity().group(), PeerIds.members(configuration), index);
  }

  void end() {
    proposals.close();
    changes.forEach(change -> change.result().completeExceptionally(interrupted()));
  }

  private static Refusal interrupted() {
    return Reason.CALL_INTERRUPTED.because(
        "This replica lost the lead during the change. Ask the new leader whether it was made.");
  }
}
