package io.postern.replication.jraft;

import com.alipay.sofa.jraft.conf.Configuration;
import com.alipay.sofa.jraft.entity.PeerId;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.replication.peer.Greeting;
import io.postern.replication.peer.Peers;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The leader's care of members that are running without a vote, because they are new or have lost
 * their folders. The control thread owns it, for one term.
 */
final class Learners {
  /** A learner has caught up once it has all that was committed at most this long ago. */
  private static final long ROUND_NS = TimeUnit.SECONDS.toNanos(1);

  private final RaftNode node;
  private final Peers peers;
  private Set<PeerId> learners = Set.of();
  private long roundEndsNs = System.nanoTime();
  private long roundIndex;

  Learners(RaftNode node, Peers peers) {
    this.node = node;
    this.peers = peers;
  }

  boolean isEmpty() {
    return learners.isEmpty();
  }

  /** Sends the log to each learner. Returns the configuration that gives votes to those ready. */
  @Nullable Configuration step(Configuration configuration) {
    Set<PeerId> running = new HashSet<>();
    for (ReplicaAddress member : PeerIds.members(configuration)) {
      Greeting greeting = peers.greetingOf(member);
      if (greeting != null && greeting.group() != null) {
        running.add(PeerIds.of(member, greeting.incarnation()));
      }
    }
    configuration.getPeers().forEach(running::remove);
    learners.stream()
        .filter(old -> !running.contains(old))
        .forEach(old -> node.replicateTo(old, false));
    running.forEach(learner -> node.replicateTo(learner, true));
    if (!running.equals(learners) || System.nanoTime() - roundEndsNs > 0) {
      roundEndsNs = System.nanoTime() + ROUND_NS;
      roundIndex = node.getLastCommittedIndex();
    }
    learners = running;

    Configuration next = configuration;
    for (PeerId learner : learners) {
      if (node.lastIndexOf(learner) >= roundIndex) {
        next = PeerIds.without(next, PeerIds.addressOf(learner));
        next.addPeer(learner);
      }
    }
    // A new group's replicas get their votes together, so it survives a loss from its first commit.
    return next.equals(configuration) || PeerIds.isForming(next) ? null : next;
  }
}
