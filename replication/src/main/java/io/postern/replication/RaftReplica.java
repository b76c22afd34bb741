package io.postern.replication;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.postern.manager.core.Core;
import io.postern.manager.core.CoreLoop;
import io.postern.manager.core.CoreSettings;
import io.postern.manager.core.Replica;
import io.postern.manager.replica.GroupStatus;
import io.postern.manager.security.FollowerLogins;
import io.postern.manager.state.DurableState;
import io.postern.manager.state.JournalRecord;
import io.postern.replication.jraft.JRaftConsensus;
import io.postern.replication.jraft.ReplicaSettings;
import io.postern.replication.peer.Peers;
import io.postern.store.Journal;
import io.postern.store.ReplicaJournal;
import io.postern.transport.Refusal;
import io.postern.transport.net.PortProtocol;
import java.io.IOException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ties a queue manager's loop to its group: it activates a core when this replica is elected, and
 * closes it when that term ends. Any thread may call it.
 */
final class RaftReplica implements Replica, ReplicatedState.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(RaftReplica.class);
  private static final int QUIESCE_MS = 1000;
  private static final int HAND_OVER_MS = 3000;
  private static final int DISK_CHECK_MS = 1000;

  private final ReplicaData data;
  private final CoreLoop loop;
  private final CoreSettings settings;
  private final StartupScript script;
  private final FollowerLogins logins;
  private final ReplicatedState state;
  private final JRaftConsensus consensus;
  private final Tenure tenure;

  /** For what must happen even while the thread that applies entries waits for a full disk. */
  private final ScheduledThreadPoolExecutor watcher =
      new ScheduledThreadPoolExecutor(
          1,
          new DefaultThreadFactory("postern-replica", true),
          new ThreadPoolExecutor.DiscardPolicy());

  /** The term of the last core that began to take callers, or zero once that is closed. */
  private volatile long servingTerm;

  private boolean closed;

  RaftReplica(
      ReplicaData data,
      ReplicaSettings engine,
      CoreLoop loop,
      CoreSettings settings,
      StartupScript script)
      throws IOException {
    this.data = data;
    this.loop = loop;
    this.script = script;
    logins = new FollowerLogins(engine.key().adminToken(), loop.tls());
    state = new ReplicatedState(data::loadJournal, logins, this);
    consensus = JRaftConsensus.open(engine, state);
    tenure = new Tenure(consensus, new LoopRunner());
    this.settings = settings.in(consensus, engine.key().adminToken());
    loop.redirectTo(consensus, settings.stopSwitch(), logins);
  }

  @Override
  public CoreSettings settings() {
    return settings;
  }

  @Override
  public PortProtocol protocol() {
    return new PortProtocol(Peers.magic()[0], consensus::accept);
  }

  @Override
  public void start() {
    writeStatus();
    consensus.start(loop::execute);
    watcher.scheduleWithFixedDelay(this::leaveFullDisk, DISK_CHECK_MS, DISK_CHECK_MS, MILLISECONDS);
    // After a fault the others must elect a leader, even if this process lives on.
    loop.stopped().thenRunAsync(this::closeAfterStop, watcher);
  }

  @Override
  public void elected(long term, DurableState recovered, ReplicaJournal local) {
    if (!loop.stopped().isDone()) {
      tenure.begin(term, recovered, local);
    }
  }

  @Override
  public void deposed(String why) throws IOException {
    tenure.end();
    LOG.info("This replica no longer leads, because {}", why);
  }

  @Override
  public GroupStatus status() {
    GroupStatus status = consensus.status();
    if (status.leads() && status.term() != servingTerm) {
      return new GroupStatus(
          GroupStatus.Role.CANDIDATE,
          status.term(),
          null,
          status.replicas(),
          "It is taking over or handing over the lead.");
    }
    return status;
  }

  @Override
  public FollowerLogins logins() {
    return logins;
  }

  private void writeStatus() {
    data.publish(this::status);
  }

  @Override
  public void applied(JournalRecord record) {
    script.applied(record);
  }

  @Override
  public void groupChanged() {
    GroupStatus status = consensus.status();
    if (status.leader() != null) {
      logins.metLeader();
      if (!status.leads()) {
        script.following();
      }
    }
    watcher.execute(this::writeStatus);
    watcher.execute(this::deactivateIfDeposed);
    loop.tell(Core::groupChanged);
  }

  private void deactivateIfDeposed() {
    try {
      tenure.endIfDeposed();
    } catch (IOException e) {
      failed(e);
    }
  }

  private void leaveFullDisk() {
    GroupStatus status = consensus.status();
    if (status.role() == GroupStatus.Role.LEADER
        && GroupSpace.callsForAnotherLeader(status, data.freeBytes())) {
      LOG.warn("This replica's disk is nearly full, so it hands over the lead");
      handOver();
    }
  }

  private void handOver() {
    try {
      consensus.handOver(null).orTimeout(HAND_OVER_MS, MILLISECONDS).join();
    } catch (CompletionException e) {
      LOG.warn("No other replica took over the lead: {}", String.valueOf(e.getCause()));
    }
  }

  @Override
  public void failed(Throwable cause) {
    loop.journalListener().failed(cause);
  }

  private void closeAfterStop() {
    try {
      close();
    } catch (IOException e) {
      LOG.warn("The replica did not close cleanly", e);
    }
  }

  @Override
  public void kill() throws IOException {
    consensus.cutOff();
    stop(false);
  }

  @Override
  public void close() throws IOException {
    stop(true);
  }

  private synchronized void stop(boolean handsOver) throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    state.prepareToStop();
    try (data;
        state) {
      if (handsOver && !loop.stopped().isDone()) {
        stepDown();
      }
      data.stopWaiting();
      consensus.close();
    } finally {
      watcher.shutdown();
      script.close();
    }
  }

  private void stepDown() throws IOException {
    try {
      loop.quiesce(QUIESCE_MS);
    } catch (Refusal notLeading) {
      LOG.trace("There was no core to wait for", notLeading);
    }
    tenure.end();
    GroupStatus status = consensus.status();
    if (status.role() == GroupStatus.Role.LEADER && status.replicas().size() > 1) {
      handOver();
    }
  }

  private final class LoopRunner implements Tenure.CoreRunner {
    @Override
    public Journal.JournalListener journalListener() {
      return loop.journalListener();
    }

    @Override
    public void activate(long term, DurableState recovered, Journal journal) {
      loop.activate(
          recovered,
          journal,
          settings,
          script::run,
          result -> {
            script.finished(result);
            servingTerm = term;
            watcher.execute(RaftReplica.this::writeStatus);
            LOG.info("This replica leads queue manager {}, in term {}", settings.name(), term);
          });
    }

    @Override
    public void deactivate() throws IOException {
      try {
        loop.deactivate();
      } catch (Refusal stopped) {
        LOG.trace("The loop has stopped, and its core with it", stopped);
      }
      servingTerm = 0;
      watcher.execute(RaftReplica.this::writeStatus);
    }
  }
}
