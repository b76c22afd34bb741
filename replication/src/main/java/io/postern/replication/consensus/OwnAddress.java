package io.postern.replication.consensus;

import io.postern.manager.replica.ReplicaAddress;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds which of a group's addresses is this replica's. */
public final class OwnAddress {
  private OwnAddress() {}

  /**
   * The advertised address, or else the only one with this port and a host of this machine. It may
   * look up host names, which can be slow.
   *
   * @throws IllegalArgumentException with the cause
   */
  public static ReplicaAddress find(
      List<ReplicaAddress> replicas, int port, @Nullable ReplicaAddress advertised) {
    if (advertised != null) {
      if (!replicas.contains(advertised)) {
        throw new IllegalArgumentException(
            "--advertise %s is not one of --replicas %s."
                .formatted(advertised, ReplicaAddress.join(replicas)));
      }
      return advertised;
    }
    List<ReplicaAddress> own =
        replicas.stream().filter(each -> each.port() == port && isLocal(each.host())).toList();
    if (own.size() != 1) {
      throw new IllegalArgumentException(
          "%s of --replicas %s is this machine with port %s. Say which this replica is, with --advertise HOST:PORT."
              .formatted(
                  own.isEmpty() ? "None" : "More than one", ReplicaAddress.join(replicas), port));
    }
    return own.get(0);
  }

  private static boolean isLocal(String host) {
    try {
      for (InetAddress address : InetAddress.getAllByName(host)) {
        if (address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null) {
          return true;
        }
      }
      return false;
    } catch (UnknownHostException | SocketException notKnownYet) {
      return false;
    }
  }
}
