package io.postern.manager.simulation;

import io.postern.store.ReplicaDisk;
import io.postern.transport.memory.MemoryUse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * Once they have caught up, a group's replicas have the same segments, with the same records at the
 * same positions. Only the leader has a core, or memory charged to one. None overfills its disk.
 */
final class ReplicasAgree extends Invariant {
  /** A replica stops when it finds that an entry does not follow on from its journal. */
  static final String NO_REPLICA_STOPS = "NoReplicaStops";

  @Override
  void stepped(Node node) {
    if (node instanceof GroupNode group) {
      for (ReplicaNode replica : group.replicas) {
        require(!replica.replicaDisk.wasOverfilled(), replica.name, "has overfilled its disk");
      }
    }
  }

  @Override
  void rested(Node node) {
    if (node instanceof GroupNode group) {
      List<String> leading = recordsOf(group.leader());
      for (ReplicaNode replica : group.replicas) {
        if (replica != group.leader()) {
          require(recordsOf(replica).equals(leading), replica.name, "differs from the leader");
          require(replica.core() == null, replica.name, "follows, and has a core");
          for (MemoryUse use : MemoryUse.values()) {
            require(replica.budget().usedBytes(use) == 0, replica.name, "follows, and has " + use);
          }
        }
      }
    }
  }

  @Override
  void emptied(Node node) {
    rested(node);
  }

  private static List<String> recordsOf(ReplicaNode replica) {
    try {
      return ReplicaDisk.describe(replica.journal());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
