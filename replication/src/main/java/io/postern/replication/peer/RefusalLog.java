package io.postern.replication.peer;

import io.postern.manager.replica.ReplicaAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs each refusal once, though the refused replica keeps dialing. Any thread may call it. */
final class RefusalLog {
  private static final Logger LOG = LoggerFactory.getLogger(RefusalLog.class);

  /** Strangers cannot fill the log or the heap: past this many, new ones go unreported. */
  private static final int MAX_STRANGERS = 64;

  private final Map<ReplicaAddress, String> lastCauses = new HashMap<>();
  private final Set<InetAddress> strangers = new HashSet<>();

  /** {@code replica} is null if the other end dialed, and has not said who it is. */
  synchronized void refused(
      @Nullable ReplicaAddress replica, @Nullable SocketAddress from, String cause) {
    if (replica != null) {
      if (!cause.equals(lastCauses.put(replica, cause))) {
        LOG.warn("Refused the replica {}: {}.", replica, cause);
      }
    } else if (from instanceof InetSocketAddress inet
        && strangers.size() < MAX_STRANGERS
        && strangers.add(inet.getAddress())) {
      LOG.warn(
          "Refused a replica's connection from {}: {}.", inet.getAddress().getHostAddress(), cause);
    }
  }

  synchronized void admitted(ReplicaAddress replica) {
    lastCauses.remove(replica);
  }
}
