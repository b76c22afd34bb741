package io.postern.replication;

import io.postern.manager.DataFolder;
import io.postern.manager.repair.FolderReport;
import io.postern.manager.repair.Inspection;
import io.postern.manager.replica.GroupStatus;
import io.postern.manager.replica.StatusFile;
import io.postern.manager.restore.RestoreMarker;
import io.postern.replication.jraft.Seed;
import io.postern.replication.jraft.StoppedReplica;
import io.postern.store.FileTree;
import io.postern.store.Journal;
import io.postern.store.JournalSnapshot;
import io.postern.store.ReplicaJournal;
import io.postern.store.SpaceWait;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replica's part of a data folder, locked. A lone queue manager's journal is moved into it, as
 * the seed from which a group is founded.
 */
final class ReplicaData implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(ReplicaData.class);
  private static final Set<String> OWN_FILES =
      Set.of("raft", "journal", "seed", "empty", "lock", "status", "status.draft");

  private final DataFolder folder;
  private final Closeable lock;
  private final SpaceWait space = new SpaceWait();
  private volatile @Nullable ReplicaJournal current;
  private boolean closed;

  private ReplicaData(DataFolder folder) throws IOException {
    this.folder = folder;
    lock = FileTree.lock(folder.replica());
    withdraw();
  }

  /** Locks the folder of a replica that exists. */
  static ReplicaData lock(DataFolder folder) throws IOException {
    if (!Files.isDirectory(folder.replica())) {
      throw new IOException(folder.path() + " is not a replica's data folder");
    }
    return new ReplicaData(folder);
  }

  /** Locks a folder for the queue manager of this name, and makes it a replica's if need be. */
  static ReplicaData open(DataFolder folder, String name) throws IOException {
    giveBackUnusedSeed(folder);
    boolean hasLoneData = Files.exists(folder.journal());
    if (hasLoneData) {
      checkLoneData(folder, name);
    }
    ReplicaData data = new ReplicaData(folder);
    try {
      if (hasLoneData) {
        FileTree.move(folder.journal(), data.seedJournal());
      }
      data.requireRaftFiles();
      return data;
    } catch (IOException | RuntimeException e) {
      data.close();
      throw e;
    }
  }

  /** So that each start checks the data until it has founded a group: the name may have changed. */
  private static void giveBackUnusedSeed(DataFolder folder) throws IOException {
    if (Files.isDirectory(folder.replica()) && !Files.exists(folder.journal())) {
      try (ReplicaData data = new ReplicaData(folder)) {
        if (Files.exists(data.seedJournal()) && !Files.exists(data.raft())) {
          FileTree.move(data.seedJournal(), folder.journal());
        }
      }
    }
  }

  private static void checkLoneData(DataFolder folder, String name) throws IOException {
    if (Files.exists(raftIn(folder)) || Files.exists(folder.replicaJournal())) {
      throw new IOException(
          "%s holds both a replica, in %s, and a lone queue manager, in %s. If postern replica detach or force was interrupted, run it again. Otherwise move one of them away"
              .formatted(folder.path(), folder.replica(), folder.journal()));
    }
    RestoreMarker.apply(folder.journal());
    FolderReport report;
    try (Inspection inspection = Inspection.of(folder, (done, total) -> {})) {
      report = inspection.report();
    }
    if (!report.damage().isEmpty()) {
      throw new IOException(
          "%s is damaged: %s. Run postern check"
              .formatted(folder.path(), report.damage().get(0).description()));
    }
    if (!report.manager().isEmpty() && !report.manager().equals(name)) {
      throw new IOException(
          "%s belongs to queue manager %s, not %s. Use that name, or another folder"
              .formatted(folder.path(), report.manager(), name));
    }
  }

  /** Whether this replica has joined a group. */
  boolean hasJoined() throws IOException {
    requireRaftFiles();
    return StoppedReplica.isIn(raft());
  }

  /** A journal is made only after joining. Taken for a new replica's, it would be overwritten. */
  private void requireRaftFiles() throws IOException {
    if (Files.exists(journal()) && !StoppedReplica.isIn(raft())) {
      throw new IOException(
          "%s has a journal, but no replica's files in %s. If it is a replica whose group goes on without it, empty it. If this is the only copy, run postern check --data %s --salvage NEW"
              .formatted(folder.path(), raft(), folder.replica()));
    }
  }

  /** Comes before the folder is deleted. It may be another that is only named like a replica's. */
  void requireOnlyOwnFiles() throws IOException {
    try (Stream<Path> files = Files.list(folder.replica())) {
      Optional<Path> other =
          files.filter(file -> OWN_FILES.stream().noneMatch(file::endsWith)).findFirst();
      if (other.isPresent()) {
        throw new IOException(
            "%s is no part of a replica, and would be deleted. Check --data, or move it away"
                .formatted(other.get()));
      }
    }
  }

  /** The consensus engine's folder. */
  Path raft() {
    return raftIn(folder);
  }

  private static Path raftIn(DataFolder folder) {
    return folder.replica().resolve("raft");
  }

  Path journal() {
    return folder.replicaJournal();
  }

  /** Describes the group for the commands on this machine. Any thread may call it. */
  synchronized void publish(Supplier<GroupStatus> status) {
    try {
      if (!closed) {
        statusFile().write(status.get());
      }
    } catch (IOException diskFull) {
      LOG.debug("Cannot write {}", folder.replicaStatus(), diskFull);
      // A file that is out of date would mislead.
      withdraw();
    }
  }

  private void withdraw() {
    try {
      statusFile().delete();
    } catch (IOException e) {
      LOG.warn("Cannot delete {}: {}", folder.replicaStatus(), e.toString());
    }
  }

  private StatusFile statusFile() {
    return new StatusFile(folder.replicaStatus());
  }

  Path seedJournal() {
    return folder.replica().resolve("seed");
  }

  /** The data of the lone queue manager that this was, or else an empty journal. */
  Seed seed() {
    boolean hasData = Files.exists(seedJournal());
    return new Seed(hasData, snapshot -> save(hasData ? seedJournal() : emptyJournal(), snapshot));
  }

  private Path emptyJournal() {
    return folder.replica().resolve("empty");
  }

  private static CompletableFuture<Map<String, String>> save(Path journal, Path snapshot) {
    try {
      return CompletableFuture.completedFuture(JournalSnapshot.ofLoneJournal(journal, snapshot));
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  ReplicaJournal loadJournal(Path snapshot, Journal.RecordHandler follower) throws IOException {
    // The last one would keep its follower's state on the heap.
    current = null;
    ReplicaJournal loaded = ReplicaJournal.load(snapshot, journal(), follower, space);
    try {
      dropSeed();
      current = loaded;
      return loaded;
    } catch (IOException e) {
      loaded.close();
      throw e;
    }
  }

  /** Once the group has a snapshot, the seed would only keep discarded segments on the disk. */
  void dropSeed() throws IOException {
    for (Path journal : new Path[] {seedJournal(), emptyJournal()}) {
      if (Files.exists(journal)) {
        FileTree.delete(journal);
      }
    }
  }

  /** Makes the journal's waits for disk space fail. Any thread may call it. */
  void stopWaiting() {
    space.stop();
  }

  /** With the journal's reserve, which a leader subtracts from every replica's figure. */
  long freeBytes() {
    ReplicaJournal journal = current;
    return journal != null ? journal.freeBytes() : folder.replica().toFile().getUsableSpace();
  }

  @Override
  public synchronized void close() throws IOException {
    if (!closed) {
      closed = true;
      withdraw();
      lock.close();
    }
  }
}
