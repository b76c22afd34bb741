package io.postern.replication.jraft;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.postern.replication.peer.Peers;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A replica's threads for work that may block, and for what JRaft would give its shared pool. */
final class Workers extends ThreadPoolExecutor {
  private static final String PROPOSING_THREAD = "JRaft-NodeImpl-Disruptor";

  private volatile @Nullable Peers peers;

  Workers(Peers peers) {
    super(
        0,
        Integer.MAX_VALUE,
        30,
        TimeUnit.SECONDS,
        new SynchronousQueue<>(),
        new DefaultThreadFactory("postern-raft-worker", true),
        new DiscardPolicy());
    this.peers = peers;
  }

  /**
   * The thread that takes proposals only ever asks that they be sent to a follower, or refused.
   * Doing that on the loop that writes to the followers saves each commit a hand-off.
   */
  @Override
  public void execute(Runnable task) {
    Peers connections = peers;
    if (connections != null && Thread.currentThread().getName().startsWith(PROPOSING_THREAD)) {
      connections.execute(task);
    } else {
      super.execute(task);
    }
  }

  /** JRaft never forgets a pool, so this one must let go of the replica. */
  @Override
  protected void terminated() {
    peers = null;
  }
}
