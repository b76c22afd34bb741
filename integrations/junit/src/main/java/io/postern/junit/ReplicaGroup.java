package io.postern.junit;

import io.postern.manager.QueueManager;
import io.postern.manager.internal.LocalGroup;
import java.io.IOException;

/**
 * The replicas of a test's queue manager, which {@link WithQueueManager#replicas} asks for. One
 * thread at a time may call it.
 */
public final class ReplicaGroup {
  private final LocalGroup group;

  ReplicaGroup(LocalGroup group) {
    this.group = group;
  }

  /** A URL that lists every replica, for code that makes its own factory. */
  public String url() {
    return group.url();
  }

  /**
   * Waits until a replica leads, and returns it.
   *
   * @throws IllegalStateException if none does within a minute, as when a majority has been killed
   */
  public QueueManager leader() {
    return group.leader();
  }

  /**
   * Stops the leader abruptly: it hands nothing over, and answers no request in progress. This does
   * not wait for the next leader.
   */
  public void killLeader() throws IOException {
    group.kill(group.leader());
  }

  /** Starts every replica that was killed, and waits until the leader reaches them all. */
  public void restartKilled() throws IOException {
    group.startMissing();
  }
}
