package io.postern.replication.consensus;

import io.postern.manager.replica.Group;
import java.io.Closeable;

/**
 * One replica's part in its group. Any thread may call it, and no call but {@link #close} blocks.
 */
public interface Consensus extends Group, Closeable {
  /**
   * Proposes an entry. Proposals from one thread are applied in their order, with no gap. Once one
   * is refused, so are all later ones of that term, and the state machine is deposed.
   *
   * @param term the term of {@link StateMachine#elected}; in any other, the entry is refused
   * @param entry has from 1 byte to 4 MB. It is kept, and must not change.
   */
  void propose(long term, byte[] entry);
}
