package io.postern.transport.net;

import io.postern.transport.Printable;
import io.postern.transport.Reason;
import io.postern.transport.frame.ManagerFrame.Replicas;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The order in which a client or a channel tries hosts, one round after another. It learns of a
 * group's replicas from any of them. It does no I/O, and any thread may call it.
 */
public final class HostRotation {
  private static final int MAX_REPLICAS = 100;
  private static final int FIRST_PATIENCE_MS = 1000;
  private static final int PATIENCE_STEP_MS = 100;

  private final List<InetSocketAddress> given;
  private final Set<InetSocketAddress> tried = new HashSet<>();
  private List<InetSocketAddress> replicas = List.of();

  /** The replicas of the group that took the last login. Another host may list another group's. */
  private List<InetSocketAddress> ownReplicas = List.of();

  private @Nullable InetSocketAddress leader;
  private @Nullable InetSocketAddress last;
  private boolean isAtReplica;

  /** The rounds since the last login, and so zero while its transport is in use. */
  private int rounds;

  /** Takes unresolved addresses. */
  public HostRotation(List<InetSocketAddress> given) {
    this.given = given;
  }

  /** Takes over what an earlier rotation of the same hosts knew of their group, if anything. */
  public synchronized void continueFrom(HostRotation earlier) {
    if (earlier.isGroup()) {
      replicas = earlier.replicas;
      ownReplicas = earlier.ownReplicas;
      last = earlier.last;
      rounds = earlier.rounds;
    }
  }

  /** Begins a round, in which {@link #next} gives each host once. */
  public synchronized void beginRound() {
    tried.clear();
    rounds++;
  }

  /**
   * The host to try, or null when the round is over. A lone queue manager's last host is first,
   * since it knows the outcome of calls in flight. A group's is last, since it may be silent and
   * any leader knows as much; but a leader that a replica has just named goes before all.
   */
  public synchronized @Nullable InetSocketAddress next() {
    Set<InetSocketAddress> all = new LinkedHashSet<>(ownReplicas);
    all.addAll(replicas);
    all.addAll(given);
    List<InetSocketAddress> order = new ArrayList<>(all);
    Collections.rotate(order, -Math.max(0, order.indexOf(last) + (isGroup() ? 1 : 0)));
    if (leader != null && !leader.equals(last)) {
      order.add(0, leader);
    }
    isAtReplica = false;
    for (InetSocketAddress host : order) {
      if (tried.add(host)) {
        return host;
      }
    }
    return null;
  }

  /**
   * Takes what the host being tried, or the one in use, says of its group.
   *
   * @throws io.postern.transport.Refusal if the list is malformed
   */
  public synchronized void learn(Replicas group) {
    if (group.replicas().size() > MAX_REPLICAS) {
      throw Reason.PROTOCOL_ERROR.because("A replica listed over " + MAX_REPLICAS + " replicas");
    }
    replicas = group.replicas().stream().map(HostRotation::parse).toList();
    leader = group.leader().isEmpty() ? null : parse(group.leader());
    isAtReplica = true;
    if (rounds == 0) {
      ownReplicas = replicas;
    }
  }

  private static InetSocketAddress parse(String address) {
    try {
      return new Url(Url.Scheme.TCP, address, Map.of()).hosts().get(0);
    } catch (IllegalArgumentException e) {
      throw Reason.PROTOCOL_ERROR.because(
          "A replica listed a malformed address: " + Printable.of(address));
    }
  }

  /** The host being tried has taken the login. If it is no replica, there is no group. */
  public synchronized void reached(InetSocketAddress host) {
    last = isAtReplica && leader != null ? leader : host;
    replicas = isAtReplica ? replicas : List.of();
    ownReplicas = replicas;
    leader = null;
    rounds = 0;
  }

  public synchronized boolean isGroup() {
    return !replicas.isEmpty();
  }

  /** The heartbeat interval to expect of the host that has just taken the login. */
  public synchronized int heartbeatMs(int askedMs) {
    return isAtReplica ? Math.min(askedMs, Replicas.HEARTBEAT_MS) : askedMs;
  }

  /** Whether this host took the last login. */
  synchronized boolean isLast(InetSocketAddress host) {
    return host.equals(last);
  }

  /** Whether this host is in the group that took the last login. */
  synchronized boolean isOwnReplica(InetSocketAddress host) {
    return ownReplicas.contains(host);
  }

  /**
   * How long to wait for a host's first answer. A replica answers at once, so a silent one is soon
   * passed over. The wait grows with each round, in case the network is only slow.
   */
  public synchronized int patienceMs(int mostMs) {
    long patienceMs = FIRST_PATIENCE_MS + (long) PATIENCE_STEP_MS * Math.max(0, rounds - 1);
    return isGroup() ? (int) Math.min(mostMs, patienceMs) : mostMs;
  }
}
