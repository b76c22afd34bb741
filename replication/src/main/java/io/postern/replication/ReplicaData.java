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
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replica's part of a data folder, locked. A lone queue manager's journal is moved into it, as
 * the seed from which a group is founded.
 */
final class ReplicaData implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(ReplicaData.class);

  private final DataFolder folder;
  private final Closeable lock;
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
    boolean hasLoneData = Files.exists(folder.journal());
    if (hasLoneData) {
      checkLoneData(folder, name);
    }
    ReplicaData data = new ReplicaData(folder);
    try {
      if (hasLoneData) {
        FileTree.move(folder.journal(), data.seedJournal());
      }
      return data;
    } catch (IOException | RuntimeException e) {
      data.close();
      throw e;
    }
  }

  private static void checkLoneData(DataFolder folder, String name) throws IOException {
    if (StoppedReplica.isIn(raftIn(folder)) || Files.exists(folder.replicaJournal())) {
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
    ReplicaJournal loaded = ReplicaJournal.load(snapshot, journal(), follower);
    try {
      dropSeed();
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

  long freeBytes() {
    return folder.replica().toFile().getUsableSpace();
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
