package io.postern.replication;

import io.postern.manager.security.FollowerLogins;
import io.postern.manager.state.DurableState;
import io.postern.manager.state.JournalRecord;
import io.postern.replication.consensus.StateMachine;
import io.postern.store.Journal;
import io.postern.store.ReplicaJournal;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A replica's journal, and the state that it adds up to. A follower keeps that state current, with
 * no core. Once elected it gives the state to a core, which runs ahead of what is committed. So a
 * deposed leader drops both, and replays its journal: nothing is ever undone.
 *
 * <p>Owned by the thread that applies entries, unless a method says otherwise.
 */
final class ReplicatedState implements StateMachine, Closeable {
  /** The rest of the replica. */
  interface Listener {
    /** The state is the listener's from now on, and is not kept here. */
    void elected(long term, DurableState state, ReplicaJournal journal);

    /** Returns once the core has been closed. */
    void deposed(String why) throws IOException;

    /** A record has been applied to the state of a follower. */
    default void applied(JournalRecord record) {}

    void groupChanged();

    void failed(Throwable cause);
  }

  /** Replaces the replica's journal with a snapshot's, as {@link ReplicaJournal#load} does. */
  interface JournalLoader {
    ReplicaJournal load(Path snapshot, Journal.RecordHandler follower) throws IOException;
  }

  private final JournalLoader loader;
  private final Listener listener;
  private final FollowerLogins logins;
  private volatile @Nullable ReplicaJournal journal;
  private @Nullable DurableState state;
  private volatile boolean stopping;
  private boolean abandoned;

  ReplicatedState(JournalLoader loader, FollowerLogins logins, Listener listener) {
    this.logins = logins;
    this.loader = loader;
    this.listener = listener;
  }

  @Override
  public void load(Path snapshot) throws IOException {
    // The old state goes first: the heap need not hold two.
    close();
    DurableState loaded = new DurableState();
    state = loaded;
    journal = loader.load(snapshot, follower(loaded));
    logins.replayed();
    abandoned = false;
  }

  /** Begins a replay into a new state. */
  private Journal.RecordHandler follower(DurableState empty) {
    logins.forget();
    return (position, head, body) -> {
      JournalRecord record = DurableState.decode(head, body);
      empty.apply(record, position);
      logins.apply(record);
      listener.applied(record);
    };
  }

  @Override
  public boolean apply(ByteBuffer entry) throws IOException {
    return !abandoned && journal().apply(entry);
  }

  @Override
  public CompletableFuture<Map<String, String>> save(Path snapshot) {
    return journal().save(snapshot);
  }

  @Override
  public void saved() {
    ReplicaJournal current = journal;
    if (current != null) {
      current.saved();
    }
  }

  @Override
  public void elected(long term) {
    DurableState current = state;
    if (current != null && !stopping) {
      state = null;
      logins.forget();
      listener.elected(term, current, journal());
    }
  }

  @Override
  public void deposed(String why) throws IOException {
    listener.deposed(why);
    // The next start applies the rest from the Raft log.
    abandoned = stopping;
    if (state == null && !abandoned) {
      DurableState replayed = new DurableState();
      journal().follow(follower(replayed));
      logins.replayed();
      state = replayed;
    }
  }

  @Override
  public void groupChanged() {
    listener.groupChanged();
  }

  @Override
  public void failed(Throwable cause) {
    listener.failed(cause);
  }

  /** From now on it neither leads again nor replays. Any thread may call it. */
  void prepareToStop() {
    stopping = true;
  }

  private ReplicaJournal journal() {
    return Objects.requireNonNull(journal, "An entry came before the first snapshot");
  }

  @Override
  public void close() throws IOException {
    ReplicaJournal open = journal;
    journal = null;
    state = null;
    if (open != null) {
      open.close();
    }
  }
}
