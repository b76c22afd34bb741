package io.postern.server.text;

import io.postern.manager.replica.GroupStatus;
import io.postern.manager.replica.ReplicaAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A group as one replica sees it, under the names of its JSON. A figure that is unknown is null.
 */
public record GroupView(
    GroupStatus.Role role,
    long term,
    @Nullable String leader,
    @Nullable String waitingFor,
    List<ReplicaView> replicas) {
  /** One of its replicas. */
  public record ReplicaView(
      String address,
      boolean votes,
      boolean reachable,
      @Nullable Long lag,
      @Nullable Long freeBytes) {}

  public static GroupView of(GroupStatus status) {
    ReplicaAddress leader = status.leader();
    return new GroupView(
        status.role(),
        status.term(),
        leader == null ? null : leader.toString(),
        status.waitingFor(),
        status.replicas().stream()
            .map(
                one ->
                    new ReplicaView(
                        one.address().toString(),
                        one.votes(),
                        one.reachable(),
                        one.lagEntries() < 0 ? null : one.lagEntries(),
                        one.freeBytes() < 0 ? null : one.freeBytes()))
            .toList());
  }
}
