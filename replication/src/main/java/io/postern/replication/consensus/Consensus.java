package io.postern.replication.consensus;

import java.io.Closeable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One replica's part in its group. Any thread may call it, and no call but {@link #close} blocks. A
 * future fails with a {@link io.postern.transport.Refusal} that names the cause.
 */
public interface Consensus extends Closeable {
  /**
   * Proposes an entry. Proposals from one thread are applied in their order, with no gap. Once one
   * is refused, so are all later ones of that term, and the state machine is deposed.
   *
   * @param term the term of {@link StateMachine#elected}; in any other, the entry is refused
   * @param entry has from 1 byte to 4 MB. It is kept, and must not change.
   */
  void propose(long term, byte[] entry);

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
