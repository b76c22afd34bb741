package io.postern.store;

import io.postern.store.JournalWriter.Appended;
import io.postern.store.JournalWriter.Discard;
import io.postern.store.JournalWriter.WriteBatch;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A replica's copy of its group's journal. It takes only committed batches, so it never needs
 * truncating, and the leader has decided their positions, so it is the same on every replica.
 *
 * <p>It is written without a sync. What survives a power cut is the latest {@link JournalSnapshot}
 * and the Raft log, and each start rebuilds this from those.
 *
 * <p>The thread that applies committed entries owns it, unless a method says otherwise.
 */
public final class ReplicaJournal implements Closeable {
  final JournalFolder folder;
  final JournalSizes sizes;
  final JournalExecutor executor;
  final BodyReader bodies;
  final JournalWriter writer;
  private final Disk syncingDisk;
  private final EntrySlices slices = new EntrySlices();
  private final Journal.JournalListener relay = new LeaderRelay();

  /** The records of a batch whose last part has yet to come. */
  private List<Appended> unfinished = new ArrayList<>();

  private Journal.RecordHandler follower;
  private volatile @Nullable LeaderJournal leader;

  /** The segments before this one are in a snapshot, and so on disk. The saver owns it. */
  private int forcedBefore;

  private volatile int snapshotOldest;
  private volatile int savingOldest;
  private volatile int savingOpen;
  private volatile int snapshotOpen;

  private ReplicaJournal(
      JournalFolder folder,
      Disk syncingDisk,
      JournalSizes sizes,
      JournalExecutor executor,
      Journal.RecordHandler follower) {
    this.folder = folder;
    this.syncingDisk = syncingDisk;
    this.sizes = sizes;
    this.executor = executor;
    this.follower = follower;
    bodies = new BodyReader(folder);
    writer = new JournalWriter(folder, sizes, bodies, executor, 1);
  }

  /**
   * Replaces whatever a folder holds with a snapshot's segments, and checks them.
   *
   * @param follower takes their records, and then those of each batch that is applied
   * @param space ends a wait for disk space, during the load or after it
   */
  public static ReplicaJournal load(
      Path snapshot, Path path, Journal.RecordHandler follower, SpaceWait space)
      throws IOException {
    return load(
        snapshot, path, follower, new Disk(), JournalSizes.STANDARD, new ThreadedExecutor(space));
  }

  static ReplicaJournal load(
      Path snapshot,
      Path path,
      Journal.RecordHandler follower,
      Disk disk,
      JournalSizes sizes,
      JournalExecutor executor)
      throws IOException {
    ChronicleSetup.apply();
    empty(path);
    JournalFolder folder = JournalFolder.open(path, new UnsyncedDisk(disk), sizes, executor::pause);
    ReplicaJournal journal = new ReplicaJournal(folder, disk, sizes, executor, follower);
    try {
      journal.recover(snapshot);
      return journal;
    } catch (IOException | RuntimeException e) {
      journal.close();
      throw e;
    }
  }

  /** The reserve stays, since a start on a full disk needs it. */
  private static void empty(Path path) throws IOException {
    if (Files.exists(path)) {
      for (Path old : FileTree.contents(path)) {
        if (!old.equals(path) && !old.endsWith(ReserveFile.FILE)) {
          Files.delete(old);
        }
      }
    }
  }

  private void recover(Path snapshot) throws IOException {
    // Its journal thread has no work here, but a full disk is waited out only while that runs.
    executor.start(() -> null);
    JournalSnapshot.linkInto(folder, snapshot);
    forcedBefore = folder.manifest().newest() + 1;
    snapshotOldest = folder.manifest().oldest();
    snapshotOpen = forcedBefore;
    writer.start(Recovery.run(folder, follower));
    // Recovery drops empty segments at the end, which the other replicas still count.
    writer.rollTo(forcedBefore);
  }

  /**
   * Applies a committed entry.
   *
   * @return whether it finished a segment, so that a snapshot would hold all that has been applied
   */
  public boolean apply(ByteBuffer entry) throws IOException {
    ByteBuffer whole = slices.join(entry);
    if (whole == null) {
      return false;
    }
    BatchPart part = BatchPart.decode(whole);
    if (part.first()) {
      unfinished = new ArrayList<>();
    }
    unfinished.addAll(part.records());
    if (!part.last()) {
      return false;
    }
    List<Appended> records = unfinished;
    unfinished = new ArrayList<>();
    write(records);
    boolean rolls = part.openSegment() > folder.manifest().newest();
    writer.rollTo(part.openSegment());
    if (part.oldestSegment() > folder.manifest().oldest()) {
      writer.submit(new Discard(part.oldestSegment(), 0));
      writer.discardWhatIsDue(relay);
    }
    LeaderJournal leading = leader;
    if (leading != null) {
      leading.committed(writer.durable());
    } else {
      for (Appended record : records) {
        ByteBuffer body = ByteBuffer.wrap(record.body(), record.from(), record.length()).slice();
        follower.record(record.position(), record.head(), body);
      }
    }
    return rolls;
  }

  private void write(List<Appended> records) throws IOException {
    if (records.isEmpty()) {
      return;
    }
    Segment open = folder.segments().lastEntry().getValue();
    long expected = Segment.position(open.number, open.end().offset());
    if (records.get(0).position() != expected) {
      throw new IOException(
          "This replica's journal ends at position %s, but the leader's next batch is at %s."
                  .formatted(expected, records.get(0).position())
              + " Empty its data folder and start it again: it then copies everything.");
    }
    long bytes = 0;
    for (Appended record : records) {
      bytes += record.bytes();
    }
    writer.writeNow(new WriteBatch(records, bytes));
    writer.growReserve();
  }

  /** Saves a snapshot in the background, just after {@link #apply} has finished a segment. */
  public CompletableFuture<Map<String, String>> save(Path path) {
    JournalSnapshot snapshot = new JournalSnapshot(folder, folder.manifest().newest());

    savingOldest = snapshot.oldestSegment();
    savingOpen = snapshot.openSegment();
    CompletableFuture<Map<String, String>> saved = new CompletableFuture<>();
    // The same thread deletes discarded segments, so none goes before it has been linked.
    executor.runInBackground(
        () -> {
          try {
            Map<String, String> files = snapshot.writeTo(path, syncingDisk, forcedBefore);
            forcedBefore = snapshot.openSegment();
            saved.complete(files);
          } catch (IOException | RuntimeException e) {
            saved.completeExceptionally(e);
          }
        });
    return saved;
  }

  /** The latest snapshot has replaced the one before it. Any thread may call this. */
  public void saved() {
    snapshotOldest = savingOldest;
    snapshotOpen = savingOpen;
    relay.advanced();
  }

  /** The oldest segment that the snapshot on disk links to, and so keeps from being freed. */
  int snapshotOldest() {
    return snapshotOldest;
  }

  /** The segment that was open when the snapshot on disk was taken. */
  int snapshotOpen() {
    return snapshotOpen;
  }

  /** The room on this replica's disk. It makes a system call, and any thread may ask. */
  public long freeBytes() {
    return folder.reserve.freeBytes();
  }

  /**
   * Begins to lead. From now on, applied batches are taken to be the returned journal's own.
   *
   * @param proposer takes each Raft entry, in order
   * @param majorityFreeBytes the room that a majority of the replicas have on their disks
   */
  public LeaderJournal lead(
      Consumer<byte[]> proposer, LongSupplier majorityFreeBytes, Journal.JournalListener listener) {
    LeaderJournal journal = new LeaderJournal(this, proposer, majorityFreeBytes, listener);
    leader = journal;
    return journal;
  }

  /** Ends leading. A new follower takes all records, and then those of each batch applied. */
  public void follow(Journal.RecordHandler replay) throws IOException {
    leader = null;
    follower = replay;
    for (Segment segment : folder.segments().values()) {
      try (RecordReader records = new RecordReader(folder.newSegment(segment.number))) {
        records.recover(segment.end().offset(), replay);
      }
    }
  }

  /** Seals and syncs the folder, which a lone queue manager can then open. Only close follows. */
  public void seal() throws IOException {
    executor.stop();
    writer.seal();
    for (Path path : FileTree.contents(folder.root)) {
      if (Files.isDirectory(path)) {
        syncingDisk.forceFolder(path);
      } else if (!path.endsWith(FolderLock.FILE)) {
        try (FileChannel channel = Disk.openForWriting(path)) {
          syncingDisk.force(path, channel);
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    executor.stop();
    try (folder;
        bodies) {
      writer.close();
    }
  }

  /** Tells the leader's journal, if there is one, that space has been freed. */
  private final class LeaderRelay implements Journal.JournalListener {
    @Override
    public void advanced() {
      LeaderJournal leading = leader;
      if (leading != null) {
        leading.spaceFreed();
      }
    }

    @Override
    public void failed(Throwable cause) {
      throw new IllegalStateException("The writer throws its own faults", cause);
    }
  }

  /** Writes by system calls, which need no preallocation, and skips every sync. */
  private static final class UnsyncedDisk extends Disk {
    private final Disk disk;

    UnsyncedDisk(Disk disk) {
      this.disk = disk;
    }

    @Override
    boolean isSafeToMap(Path folder) {
      return false;
    }

    @Override
    void force(Path file, FileChannel channel) {}

    @Override
    void forceFolder(Path folder) {}

    @Override
    long usableBytes(Path folder) {
      return disk.usableBytes(folder);
    }
  }
}
