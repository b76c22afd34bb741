package io.postern.manager.replica;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What an operator can ask of a group of replicas. Any thread may call it, and no call blocks. A
 * future fails with a {@link io.postern.transport.Refusal} that names the cause.
 */
public interface Group {
  /**
   * Hands the lead to another replica, once it has every entry.
   *
   * @param successor null for whichever can take over soonest
   * @return completes when that replica leads
   */
  CompletableFuture<Void> handOver(@Nullable ReplicaAddress successor);

  /** Adds a replica, which gets its vote once it has been started and has caught up. */
  CompletableFuture<Void> add(ReplicaAddress replica);

  CompletableFuture<Void> remove(ReplicaAddress replica);

  GroupStatus status();
}
