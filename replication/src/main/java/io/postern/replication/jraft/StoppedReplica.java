package io.postern.replication.jraft;

import static java.util.Objects.requireNonNull;

import com.alipay.sofa.jraft.entity.RaftOutter.SnapshotMeta;
import com.alipay.sofa.jraft.storage.snapshot.SnapshotReader;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.replication.consensus.Replayer;
import io.postern.store.EntryLog;
import io.postern.store.SpaceWait;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;

/** Reads the folder of a replica that is not running. The caller keeps other processes out. */
public final class StoppedReplica {
  private StoppedReplica() {}

  /** Whether a folder holds a replica that has joined a group. */
  public static boolean isIn(Path folder) throws IOException {
    JRaftSetup.load();
    return new ReplicaFolder(folder).readIdentity() != null;
  }

  /** The other members of its group, as far as it knows. */
  public static List<ReplicaAddress> othersOf(Path folder) throws IOException {
    JRaftSetup.load();
    Identity identity = new ReplicaFolder(folder).readIdentity();
    return identity == null
        ? List.of()
        : identity.members().stream().filter(one -> !one.equals(identity.address())).toList();
  }

  /**
   * Loads the latest snapshot, and applies every later entry. The last entries may be ones that
   * were never committed, and the group may have committed more.
   */
  public static void replay(Path folder, Replayer machine) throws IOException {
    if (!isIn(folder)) {
      throw new IOException(folder + " does not hold a replica.");
    }
    ReplicaFolder files = new ReplicaFolder(folder);
    Snapshots snapshots =
        new Snapshots(files.snapshots(), JRaftSetup.raftOptions(), new SpaceWait());
    try (SnapshotReader snapshot = snapshots.init(null) ? snapshots.open() : null;
        EntryLog log = EntryLog.open(files.log())) {
      if (snapshot == null) {
        throw new IOException(
            "The replica in %s has no copy of the group's data. Use another.".formatted(folder));
      }
      SnapshotMeta last = snapshot.load();
      if (log.firstIndex() > last.getLastIncludedIndex() + 1) {
        throw new IOException(
            "Entries are missing from %s. Use another replica.".formatted(files.log()));
      }
      machine.load(Path.of(snapshot.getPath()));
      if (continues(log, last)) {
        for (long index = last.getLastIncludedIndex() + 1; index <= log.lastIndex(); index++) {
          ByteBuffer data = StoredEntry.decode(index, requireNonNull(log.read(index))).getData();
          if (data.hasRemaining()) {
            machine.apply(data);
          }
        }
      }
    }
  }

  /**
   * A replica may have stopped between receiving a snapshot and dropping a log that it overrules.
   */
  private static boolean continues(EntryLog log, SnapshotMeta snapshot) throws IOException {
    long index = snapshot.getLastIncludedIndex();
    byte[] entry = log.read(index);
    return entry == null
        || StoredEntry.decode(index, entry).getId().getTerm() == snapshot.getLastIncludedTerm();
  }
}
