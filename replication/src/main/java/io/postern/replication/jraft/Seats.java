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
final class Seats {
  /** Holds the place of a replica that an operator has added. */
  static final int ADDED = 0;

  /** Holds the place of a replica of a group that is still forming. */
  static final int FOUNDING = 1;

  static final int FIRST_INCARNATION = 2;

  private Seats() {}

  /** JRaft splits addresses at colons and puts them in format strings, so IPv6 needs disguising. */
  static PeerId of(ReplicaAddress address, int incarnation) {
    return new PeerId(
        address.host().replace(':', '~').replace('%', '!'), address.port(), incarnation);
  }

  static ReplicaAddress addressOf(Endpoint endpoint) {
    return new ReplicaAddress(
        endpoint.getIp().replace('~', ':').replace('!', '%'), endpoint.getPort());
  }

  static ReplicaAddress addressOf(PeerId seat) {
    return addressOf(seat.getEndpoint());
  }

  static List<ReplicaAddress> members(Configuration seats) {
    return Stream.concat(seats.getPeers().stream(), seats.getLearners().stream())
        .map(Seats::addressOf)
        .sorted()
        .toList();
  }

  /** Whether the other replica that has this seat is connected, and still has its folder. */
  static boolean isHeld(PeerId seat, Peers peers) {
    Greeting greeting = peers.greetingOf(addressOf(seat));
    return greeting != null && greeting.incarnation() == seat.getIdx();
  }

  static boolean isForming(Configuration seats) {
    return seats.getLearners().stream().anyMatch(seat -> seat.getIdx() == FOUNDING);
  }

  static Configuration without(Configuration seats, ReplicaAddress replica) {
    Configuration rest = seats.copy();
    rest.getPeers().removeIf(seat -> addressOf(seat).equals(replica));
    rest.getLearners().removeIf(seat -> addressOf(seat).equals(replica));
    return rest;
  }
}
