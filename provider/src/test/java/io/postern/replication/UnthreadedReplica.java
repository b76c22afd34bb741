package io.postern.replication;

import io.postern.manager.security.FollowerLogins;
import io.postern.manager.state.DurableState;
import io.postern.replication.consensus.Consensus;
import io.postern.replication.consensus.StateMachine;
import io.postern.store.Journal;
import io.postern.store.ReplicaDisk;
import io.postern.store.ReplicaJournal;
import io.postern.transport.net.KeyStores;
import io.postern.transport.net.Tls;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;

/** The parts of a {@link RaftReplica} that have no threads, joined as it joins them. */
public final class UnthreadedReplica implements Closeable {
  private final ReplicaDisk disk;
  private final ReplicatedState state;
  private final Tenure tenure;
  private final Machine machine;
  private ReplicaJournal journal;

  /** What a simulation has in place of the event loop. */
  public interface Machine extends Tenure.CoreRunner {
    /** It should call {@link #deactivateIfDeposed}, sooner or later. */
    void groupChanged();
  }

  public UnthreadedReplica(Consensus consensus, ReplicaDisk disk, Machine machine) {
    this.disk = disk;
    this.machine = machine;
    tenure = new Tenure(consensus, machine);
    state =
        new ReplicatedState(
            this::load, new FollowerLogins("token", new Tls(KeyStores.NONE)), new Events());
  }

  private ReplicaJournal load(Path snapshot, Journal.RecordHandler follower) throws IOException {
    journal = disk.load(snapshot, follower);
    return journal;
  }

  public StateMachine stateMachine() {
    return state;
  }

  public ReplicaJournal journal() {
    return journal;
  }

  public void deactivateIfDeposed() throws IOException {
    tenure.endIfDeposed();
  }

  @Override
  public void close() throws IOException {
    state.close();
  }

  private final class Events implements ReplicatedState.Listener {
    @Override
    public void elected(long term, DurableState recovered, ReplicaJournal local) {
      tenure.begin(term, recovered, local);
    }

    @Override
    public void deposed(String why) throws IOException {
      tenure.end();
    }

    @Override
    public void groupChanged() {
      machine.groupChanged();
    }

    @Override
    public void failed(Throwable cause) {
      machine.journalListener().failed(cause);
    }
  }
}
