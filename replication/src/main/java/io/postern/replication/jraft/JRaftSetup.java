package io.postern.replication.jraft;

import com.alipay.sofa.jraft.option.NodeOptions;
import com.alipay.sofa.jraft.option.RaftOptions;
import com.alipay.sofa.jraft.rpc.RpcUtils;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** JRaft's settings. Some are for the whole process, so this must be used before JRaft is. */
final class JRaftSetup {
  /** A follower stands for election when it finds that it has heard nothing for this long. */
  static final int ELECTION_TIMEOUT_MS = 1600;

  /**
   * A follower checks that after this long, and as much again at random, so votes are not split.
   */
  static final int ELECTION_SPREAD_MS = 300;

  static final int RING_BUFFER_SLOTS = 4096;

  /** Heartbeats are most of what an idle replica does. */
  private static final int HEARTBEAT_MS = 400;

  private static final int COPY_BYTES = 2 << 20;

  static {
    Map.of(
            "jraft.byte_buf.size", Integer.toString(COPY_BYTES),
            // Each thread would keep hundreds of buffers of up to 4 MB.
            "jraft.recyclers.maxCapacityPerThread", "0",
            "jraft.internal.closure.threadpool.size.min", "0",
            "jraft.internal.closure.threadpool.keepalive.seconds", "1",
            // It reports an absent replica as an error, several times a second.
            "org.slf4j.simpleLogger.log.com.alipay.sofa.jraft", "off")
        .forEach(System.getProperties()::putIfAbsent);
    letSharedThreadsEnd();
  }

  private JRaftSetup() {}

  /** Makes the settings for the whole process, unless they have been made. */
  static void load() {}

  /** No setting lets this pool's threads end soon after the last replica is closed. */
  private static void letSharedThreadsEnd() {
    try {
      Field field = RpcUtils.class.getDeclaredField("RPC_CLOSURE_EXECUTOR");
      field.setAccessible(true);
      ThreadPoolExecutor pool = (ThreadPoolExecutor) field.get(null);
      pool.setKeepAliveTime(1, TimeUnit.SECONDS);
      pool.setCorePoolSize(0);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(
          "This is not the version of SOFAJRaft that Postern was built with.", e);
    }
  }

  static RaftOptions raftOptions() {
    RaftOptions options = new RaftOptions();
    options.setSyncMeta(true);
    options.setOpenStatistics(false);
    options.setDisruptorBufferSize(RING_BUFFER_SLOTS);
    options.setElectionHeartbeatFactor(ELECTION_TIMEOUT_MS / HEARTBEAT_MS);
    // At its start JRaft makes this the period of a timer for reads, which are not used.
    // RaftNode then sets the true value.
    options.setMaxElectionDelayMs((int) TimeUnit.HOURS.toMillis(1));
    options.setMaxByteCountPerRpc(COPY_BYTES);
    options.setMaxAppendBufferSize(2 << 20);
    // A request is kept until it is answered, so these two bound what a follower costs the leader.
    options.setMaxBodySize(256 << 10);
    options.setMaxReplicatorInflightMsgs(7);
    return options;
  }

  static void configure(NodeOptions options) {
    options.setDisableCli(true);
    options.setElectionTimeoutMs(ELECTION_TIMEOUT_MS);
    // Nothing is read under a lease, so it only says when a leader without a majority gives up.
    options.setLeaderLeaseTimeRatio(100);
    options.setSnapshotIntervalSecs(0);
    options.setFilterBeforeCopyRemote(true);
    options.setTimerPoolSize(1);
    // A replica has caught up before it is proposed as a voter.
    options.setCatchupMargin(Integer.MAX_VALUE);
  }
}
