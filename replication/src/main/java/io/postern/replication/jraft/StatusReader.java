package io.postern.replication.jraft;

import com.alipay.sofa.jraft.conf.Configuration;
import com.alipay.sofa.jraft.entity.PeerId;
import io.postern.manager.replica.GroupStatus;
import io.postern.manager.replica.GroupStatus.Member;
import io.postern.manager.replica.GroupStatus.Role;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.replication.peer.Greeting;
import io.postern.replication.peer.Peers;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Describes the group as this replica sees it. The control thread owns it. */
final class StatusReader {
  private final Membership membership;
  private final Peers peers;

  StatusReader(Membership membership, Peers peers) {
    this.membership = membership;
    this.peers = peers;
  }

  /** {@code node} is null until this replica takes part. */
  GroupStatus read(Greeting own, @Nullable RaftNode node) {
    Configuration configuration = node == null ? new Configuration() : node.getCurrentConf();
    Role role = node == null ? Role.JOINING : roleOf(node, configuration);
    ReplicaAddress leader = node == null || role == Role.JOINING ? null : node.leader();
    List<Member> members = new ArrayList<>();
    for (ReplicaAddress replica : own.replicas()) {
      boolean self = replica.equals(own.address());
      Greeting greeting = self ? own : peers.greetingOf(replica);
      PeerId id =
          greeting != null
              ? PeerIds.of(replica, greeting.incarnation())
              : voterAt(replica, configuration);
      long lag = -1;
      if (node != null && role == Role.LEADER) {
        long has = id == null ? -1 : node.lastIndexOf(id);
        lag = self ? 0 : has < 0 ? -1 : Math.max(0, node.getLastCommittedIndex() - has);
      }
      members.add(
          new Member(
              replica,
              id != null && configuration.contains(id),
              greeting != null,
              lag,
              greeting == null ? -1 : greeting.freeBytes(),
              greeting == null ? -1 : greeting.level()));
    }
    return new GroupStatus(
        role,
        node == null ? 0 : node.term(),
        leader,
        List.copyOf(members),
        waitingFor(role, leader, members));
  }

  private static @Nullable PeerId voterAt(ReplicaAddress replica, Configuration configuration) {
    return configuration.getPeers().stream()
        .filter(id -> PeerIds.addressOf(id).equals(replica))
        .findAny()
        .orElse(null);
  }

  private static Role roleOf(RaftNode node, Configuration configuration) {
    return switch (node.getNodeState()) {
      case STATE_LEADER, STATE_TRANSFERRING ->
          PeerIds.isForming(configuration) ? Role.JOINING : Role.LEADER;
      case STATE_CANDIDATE -> Role.CANDIDATE;
      default -> configuration.contains(node.getServerId()) ? Role.FOLLOWER : Role.LEARNER;
    };
  }

  private @Nullable String waitingFor(
      Role role, @Nullable ReplicaAddress leader, List<Member> members) {
    if (leader != null) {
      return role == Role.LEARNER ? "Catching up with " + leader + "." : null;
    }
    String objection = membership.objectionToList();
    StringBuilder text = new StringBuilder();
    if (objection != null) {
      text.append(objection).append(" Another replica may know of a newer list.");
    } else if (role == Role.JOINING) {
      text.append("A group forms once all its replicas have met.");
    } else {
      text.append("A leader needs a majority of the replicas, running and with their data.");
    }
    for (Member member : members) {
      if (!member.reachable()) {
        text.append(" %s: %s.".formatted(member.address(), peers.problemWith(member.address())));
      } else if (!member.votes() && role == Role.FOLLOWER) {
        text.append(
            " %s: it has no vote until it has caught up with a leader."
                .formatted(member.address()));
      }
    }
    return text.toString();
  }

  /** Whether two differ in more than their figures. */
  static boolean differ(GroupStatus one, GroupStatus other) {
    return !outline(one).equals(outline(other));
  }

  private static GroupStatus outline(GroupStatus status) {
    List<Member> members =
        status.replicas().stream()
            .map(
                each ->
                    new Member(each.address(), each.votes(), each.reachable(), 0, 0, each.level()))
            .toList();
    return new GroupStatus(
        status.role(), status.term(), status.leader(), members, status.waitingFor());
  }
}
