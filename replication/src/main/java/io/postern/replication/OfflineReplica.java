package io.postern.replication;

import io.postern.manager.DataFolder;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.manager.restore.RestoreMarker;
import io.postern.replication.consensus.Replayer;
import io.postern.replication.jraft.StoppedReplica;
import io.postern.store.FileTree;
import io.postern.store.ReplicaJournal;
import io.postern.store.SpaceWait;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The data folder of a replica that is not running, locked. Its journal was written without syncs,
 * so it is never read as it lies: it is first rebuilt from the snapshot and the Raft log. One
 * thread owns it.
 */
public final class OfflineReplica implements Closeable {
  private final DataFolder folder;
  private final ReplicaData data;

  private OfflineReplica(DataFolder folder) throws IOException {
    this.folder = folder;
    data = ReplicaData.lock(folder);
  }

  /**
   * Locks a replica's folder.
   *
   * @throws io.postern.store.FolderInUseException if the replica runs
   */
  public static OfflineReplica lock(DataFolder folder) throws IOException {
    return new OfflineReplica(folder);
  }

  /** The replicas that may have confirmed more than this one has. */
  public List<ReplicaAddress> others() throws IOException {
    return isJournalMoved() ? List.of() : StoppedReplica.othersOf(data.raft());
  }

  /** Rebuilds the journal, and gives a folder in which to read it until this is closed. */
  public DataFolder rebuild() throws IOException {
    if (!data.hasJoined()) {
      throw new IOException(
          folder.path()
              + " has not joined a group yet. postern replica detach gives back any data that it was started with");
    }
    rebuild(false);
    return new DataFolder(folder.replica());
  }

  private void rebuild(boolean marked) throws IOException {
    try (Rebuilder rebuilder = new Rebuilder(data.journal())) {
      StoppedReplica.replay(data.raft(), rebuilder);
      if (marked) {
        RestoreMarker.addTo(data.journal());
      }
      rebuilder.journal().seal();
    }
  }

  /** Makes it a lone queue manager, unless that could lose anything, and unlocks it. */
  public void detach() throws IOException {
    List<ReplicaAddress> others = others();
    if (!others.isEmpty()) {
      throw new IOException(
          "The group also has %s, which may have confirmed more. Remove the other replicas first, with postern replica remove. If they are lost for good, see postern replica force"
              .formatted(ReplicaAddress.join(others)));
    }
    force();
  }

  /**
   * Makes it a lone queue manager, and unlocks it. If it had other replicas, it is marked as
   * restored. One rename decides: before it the folder is still a replica's, and after it the
   * folder starts as neither kind until this has been run to its end.
   */
  public void force() throws IOException {
    data.requireOnlyOwnFiles();
    if (!isJournalMoved()) {
      if (data.hasJoined()) {
        rebuild(!others().isEmpty());
        data.dropSeed();
        FileTree.move(data.journal(), folder.journal());
      } else if (Files.exists(data.seedJournal())) {
        FileTree.move(data.seedJournal(), folder.journal());
      } else {
        throw new IOException(
            "%s has no data, since it never joined a group. Use another replica, or delete %s to start an empty queue manager there"
                .formatted(folder.path(), folder.replica()));
      }
    }
    data.close();
    FileTree.delete(folder.replica());
  }

  /** Whether an earlier attempt got as far as the rename. */
  private boolean isJournalMoved() throws IOException {
    if (!Files.exists(folder.journal())) {
      return false;
    }
    if (Files.exists(data.journal()) || Files.exists(data.seedJournal())) {
      throw new IOException(
          "%s holds both a replica and a lone queue manager, in %s. Move one of them away"
              .formatted(folder.path(), folder.journal()));
    }
    return true;
  }

  @Override
  public void close() throws IOException {
    data.close();
  }

  /** Writes what is replayed into a journal. */
  private static final class Rebuilder implements Replayer, Closeable {
    private final Path path;
    private @Nullable ReplicaJournal journal;

    Rebuilder(Path path) {
      this.path = path;
    }

    ReplicaJournal journal() {
      return Objects.requireNonNull(journal);
    }

    @Override
    public void load(Path snapshot) throws IOException {
      journal = ReplicaJournal.load(snapshot, path, (position, head, body) -> {}, new SpaceWait());
    }

    @Override
    public boolean apply(ByteBuffer entry) throws IOException {
      return journal().apply(entry);
    }

    @Override
    public void close() throws IOException {
      if (journal != null) {
        journal.close();
      }
    }
  }
}
