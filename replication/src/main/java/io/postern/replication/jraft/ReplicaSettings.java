package io.postern.replication.jraft;

import io.postern.manager.replica.ReplicaAddress;
import io.postern.replication.peer.ReplicaKey;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * What a replica is started with.
 *
 * @param name the queue manager's
 * @param folder is the engine's alone. The caller keeps other processes out of it.
 * @param self one of the replicas
 * @param level the highest feature level that this release can read
 * @param freeBytes the room on this replica's disk. It is asked a few times a second.
 * @param alwaysTls asks for TLS even on loopback
 */
public record ReplicaSettings(
    String name,
    Path folder,
    ReplicaAddress self,
    List<ReplicaAddress> replicas,
    ReplicaKey key,
    int level,
    LongSupplier freeBytes,
    Seed seed,
    boolean alwaysTls) {
  public ReplicaSettings {
    replicas = replicas.stream().distinct().sorted().toList();
    if (!replicas.contains(self)) {
      throw new IllegalArgumentException(
          "%s is not one of the replicas %s.".formatted(self, ReplicaAddress.join(replicas)));
    }
  }
}
