package io.postern.replication.jraft;

import com.alipay.sofa.jraft.conf.Configuration;
import com.alipay.sofa.jraft.entity.PeerId;
import com.alipay.sofa.jraft.util.Endpoint;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.replication.peer.Greeting;
import io.postern.replication.peer.Peers;
import java.util.List;
import java.util.stream.Stream;

/**
 * How replicas appear in JRaft's configuration. A voter is an address and an incarnation, so a
 * replica whose folder was emptied is a stranger to Raft: it cannot vote or count for the one it
 * was. A member that has never had a vote is a learner with a reserved number, which no replica
 * has.
 */
final class PeerIds {
  /** The placeholder for a replica that an operator has added. */
  static final int ADDED = 0;

  /** The placeholder for a replica of a group that is still forming. */
  static final int FOUNDING = 1;

  static final int FIRST_INCARNATION = 2;

  private PeerIds() {}

  /** JRaft splits addresses at colons and puts them in format strings, so IPv6 needs disguising. */
  static PeerId of(ReplicaAddress address, int incarnation) {
    return new PeerId(
        address.host().replace(':', '~').replace('%', '!'), address.port(), incarnation);
  }

  static ReplicaAddress addressOf(Endpoint endpoint) {
    return new ReplicaAddress(
        endpoint.getIp().replace('~', ':').replace('!', '%'), endpoint.getPort());
  }

  static ReplicaAddress addressOf(PeerId id) {
    return addressOf(id.getEndpoint());
  }

  static List<ReplicaAddress> members(Configuration configuration) {
    return Stream.concat(configuration.getPeers().stream(), configuration.getLearners().stream())
        .map(PeerIds::addressOf)
        .sorted()
        .toList();
  }

  /** Whether the other replica that has this id is connected, and still has its folder. */
  static boolean isRunning(PeerId id, Peers peers) {
    Greeting greeting = peers.greetingOf(addressOf(id));
    return greeting != null && greeting.incarnation() == id.getIdx();
  }

  static boolean isForming(Configuration configuration) {
    return configuration.getLearners().stream().anyMatch(id -> id.getIdx() == FOUNDING);
  }

  static Configuration without(Configuration configuration, ReplicaAddress replica) {
    Configuration rest = configuration.copy();
    rest.getPeers().removeIf(id -> addressOf(id).equals(replica));
    rest.getLearners().removeIf(id -> addressOf(id).equals(replica));
    return rest;
  }
}
