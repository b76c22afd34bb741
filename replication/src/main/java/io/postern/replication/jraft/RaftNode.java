package io.postern.replication.jraft;

import com.alipay.sofa.jraft.Closure;
import com.alipay.sofa.jraft.JRaftServiceFactory;
import com.alipay.sofa.jraft.NodeManager;
import com.alipay.sofa.jraft.ReplicatorGroup;
import com.alipay.sofa.jraft.core.NodeImpl;
import com.alipay.sofa.jraft.core.Replicator;
import com.alipay.sofa.jraft.core.State;
import com.alipay.sofa.jraft.entity.LogEntry;
import com.alipay.sofa.jraft.entity.PeerId;
import com.alipay.sofa.jraft.entity.Task;
import com.alipay.sofa.jraft.entity.codec.LogEntryCodecFactory;
import com.alipay.sofa.jraft.entity.codec.v2.LogEntryV2CodecFactory;
import com.alipay.sofa.jraft.option.NodeOptions;
import com.alipay.sofa.jraft.option.RaftOptions;
import com.alipay.sofa.jraft.rpc.RpcRequests.RequestVoteRequest;
import com.alipay.sofa.jraft.rpc.RpcRequests.TimeoutNowRequest;
import com.alipay.sofa.jraft.rpc.impl.AbstractClientService;
import com.alipay.sofa.jraft.storage.LogStorage;
import com.alipay.sofa.jraft.storage.RaftMetaStorage;
import com.alipay.sofa.jraft.storage.SnapshotStorage;
import com.alipay.sofa.jraft.util.ThreadId;
import com.alipay.sofa.jraft.util.ThreadPoolsFactory;
import com.alipay.sofa.jraft.util.concurrent.DefaultFixedThreadsExecutorGroup;
import com.google.protobuf.Message;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.replication.peer.Peers;
import io.postern.store.EntryLog;
import io.postern.store.SpaceWait;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** JRaft's node, with its storage and threads, and the few calls that need its lock. */
final class RaftNode extends NodeImpl {
  private static final Logger LOG = LoggerFactory.getLogger(RaftNode.class);
  private static final long STOP_SECONDS = 10;

  /** JRaft finds a node's threads by this name. It means nothing to other replicas. */
  private static final AtomicInteger NAMES = new AtomicInteger();

  private final Applier applier;
  private final Workers workers;
  private final VoteFile vote;
  private final EntryLog log;
  private final RaftLog raftLog;
  private final Snapshots snapshots;
  private final RaftClient.Options options;

  RaftNode(
      PeerId id,
      ReplicaFolder folder,
      SpaceWait space,
      Peers peers,
      Applier applier,
      Consumer<Throwable> failed)
      throws IOException {
    super("replica" + NAMES.incrementAndGet(), id);
    this.applier = applier;
    vote = new VoteFile(folder.vote(), failed);
    try {
      log = EntryLog.open(folder.log(), space);
    } catch (IOException e) {
      vote.close();
      throw e;
    }
    workers = new Workers(peers);
    options = new RaftClient.Options(peers, workers);
    JRaftSetup.configure(options);
    options.setRaftOptions(JRaftSetup.raftOptions());
    options.setFsm(applier);
    options.setSnapshotUri(folder.snapshots().toString());
    raftLog = new RaftLog(id, log, this::stored, failed);
    snapshots = new Snapshots(folder.snapshots(), options.getRaftOptions(), space);
    options.setServiceFactory(new Storage(raftLog, vote, snapshots));
    options.setAppendEntriesExecutors(
        new DefaultFixedThreadsExecutorGroup(new ExecutorService[] {peers.loop()}));
  }

  /** Loads the latest snapshot, and starts to take part. */
  RaftServer start() throws IOException {
    ThreadPoolsFactory.registerThreadPool(getGroupId(), workers);
    NodeManager.getInstance().addAddress(getServerId().getEndpoint());
    if (!init(options)) {
      throw ReplicaFolder.damaged(
          Path.of(options.getSnapshotUri()), "cannot be read, or does not fit the log");
    }
    applier.started();
    resetPatience();
    return new RaftServer(this, workers);
  }

  private void stored(List<LogEntry> entries) {
    Proposals proposals = applier.proposals();
    if (proposals != null) {
      proposals.stored(entries);
    }
  }

  long term() {
    return vote.getTerm();
  }

  /** Whether the term or the vote in memory may be one that is not on disk. */
  boolean hasUnsavedVote() {
    return vote.hasFailed();
  }

  /**
   * JRaft refuses a pre-vote to a candidate that is not in this replica's configuration. But a
   * replica that was away may not have heard of the only candidate whose log can win. A pre-vote
   * binds nobody, so it is judged as if it came from a known voter.
   */
  @Override
  public Message handlePreVoteRequest(RequestVoteRequest request) {
    PeerId known = getCurrentConf().getPeers().stream().findFirst().orElse(getServerId());
    return super.handlePreVoteRequest(request.toBuilder().setServerId(known.toString()).build());
  }

  @Nullable ReplicaAddress leader() {
    PeerId leader = getLeaderId();
    return leader == null ? null : PeerIds.addressOf(leader);
  }

  /** Proposes an entry that the state machine does not see. */
  void proposeEmpty(long term, @Nullable Closure applied) {
    apply(new Task(ByteBuffer.allocate(0), applied, term));
  }

  /** The last entry that a replica is known to have. It is -1 unless this one sends it entries. */
  long lastIndexOf(PeerId id) {
    ThreadId replicator = replicators().getReplicator(id);
    return replicator == null ? -1 : Replicator.getNextIndex(replicator) - 1;
  }

  /**
   * Starts or stops sending the log to a replica that has no vote. JRaft's learners will not do:
   * one that is promoted is not counted, and may never stand for election.
   */
  void replicateTo(PeerId id, boolean on) {
    writeLock.lock();
    try {
      if (getNodeState() == State.STATE_LEADER && !getCurrentConf().contains(id)) {
        if (on) {
          replicators().addReplicator(id);
        } else {
          replicators().stopReplicator(id);
        }
      }
    } finally {
      writeLock.unlock();
    }
  }

  private ReplicatorGroup replicators() {
    return ((RaftClient) ((AbstractClientService) getRpcService()).getRpcClient()).replicators();
  }

  boolean isDiskStalled() {
    return raftLog.isStalled() || applier.isStalled();
  }

  /** Ends a term that this replica leads, as a request from the next would. */
  void endTerm(long term, boolean standAgain) {
    timeOut(term + 1);
    if (standAgain) {
      workers.execute(() -> timeOut(term + 1));
    }
  }

  /** Moves on to a term, or stands for election if this replica is already a follower in it. */
  private void timeOut(long term) {
    String id = getServerId().toString();
    handleTimeoutNowRequest(
        TimeoutNowRequest.newBuilder()
            .setGroupId(getGroupId())
            .setServerId(id)
            .setPeerId(id)
            .setTerm(term)
            .build(),
        RaftServer.responder(response -> {}));
  }

  /**
   * Sets when this replica gives up on a silent leader.
   *
   * @param checkEveryMs how often it checks, and stands for election
   * @param silenceMs the silence after which it would, and after which it lets another stand
   */
  void setPatience(int checkEveryMs, int spreadMs, int silenceMs) {
    writeLock.lock();
    try {
      options.getRaftOptions().setMaxElectionDelayMs(spreadMs);
      resetElectionTimeoutMs(checkEveryMs);
      options.setElectionTimeoutMs(silenceMs);
    } finally {
      writeLock.unlock();
    }
  }

  /** JRaft would check only once a timeout, and so take up to two to notice a silent leader. */
  void resetPatience() {
    int spreadMs = JRaftSetup.ELECTION_SPREAD_MS;
    setPatience(spreadMs, spreadMs, JRaftSetup.ELECTION_TIMEOUT_MS);
  }

  /** Stops, and waits for JRaft's threads. A leader first tells a follower to take over. */
  void stop() throws IOException {
    Proposals proposals = applier.proposals();
    if (proposals != null) {
      proposals.close();
    }

    try (vote;
        log) {
      applier.abandonSnapshots();
      shutdown();
      workers
          .submit(
              () -> {
                join();
                return null;
              })
          .get(STOP_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      LOG.warn("Replication did not stop cleanly.", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      workers.shutdown();
      NodeManager.getInstance().removeAddress(getServerId().getEndpoint());
    }
  }

  private record Storage(RaftLog log, VoteFile vote, Snapshots snapshots)
      implements JRaftServiceFactory {
    @Override
    public LogStorage createLogStorage(String uri, RaftOptions options) {
      return log;
    }

    @Override
    public RaftMetaStorage createRaftMetaStorage(String uri, RaftOptions options) {
      return vote;
    }

    @Override
    public SnapshotStorage createSnapshotStorage(NodeOptions options) {
      return snapshots;
    }

    @Override
    public LogEntryCodecFactory createLogEntryCodecFactory() {
      return LogEntryV2CodecFactory.getInstance();
    }
  }
}
