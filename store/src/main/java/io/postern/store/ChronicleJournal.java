package io.postern.store;

import io.postern.store.JournalWriter.Discard;
import io.postern.store.JournalWriter.WriteBatch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The journal on Chronicle Queue; docs/storage.md has its format and its rules. This class runs on
 * the appending thread. It only assigns positions, and passes write batches to the journal's
 * threads.
 */
public final class ChronicleJournal extends AllocatingJournal {

  private final JournalFolder folder;
  private final JournalExecutor executor;

  private final BodyReader bodies;
  private final JournalWriter writer;

  /** Held by whichever thread is using the writer. */
  private final ReentrantLock writing = new ReentrantLock();

  private @Nullable JournalListener listener;
  private boolean afterSyncDue;

  /** Where the batches end that the journal's threads have been given, and may not have synced. */
  private final Deque<Long> unsynced = new ArrayDeque<>();

  private JournalState state = JournalState.OPENED;
  private volatile @Nullable Throwable failure;

  private enum JournalState {
    OPENED,
    REPLAYING,
    RUNNING,
    CLOSED
  }

  private ChronicleJournal(
      JournalFolder folder,
      JournalSizes sizes,
      JournalExecutor executor,
      BodyReader bodies,
      JournalWriter writer) {
    super(
        new FreeSpace(folder.reserve::freeBytes, writer, executor),
        0,
        diskBytes -> PositionAllocator.withinBatches(sizes, diskBytes));
    this.folder = folder;
    this.executor = executor;
    this.bodies = bodies;
    this.writer = writer;
  }

  /**
   * Creates the folder if need be, and locks it.
   *
   * @throws IOException if it is in use, in a newer format or without a sound manifest
   */
  public static ChronicleJournal open(Path folder) throws IOException {
    return open(folder, new Disk(), JournalSizes.STANDARD, new ThreadedExecutor());
  }

  /**
   * A text that names the other process that has a folder open. It is empty once that has closed
   * it.
   */
  public static String holderOf(Path folder) throws IOException {
    return FolderLock.holder(folder);
  }

  static ChronicleJournal open(Path path, Disk disk, JournalSizes sizes, JournalExecutor executor)
      throws IOException {
    ChronicleSetup.apply();
    JournalFolder folder = JournalFolder.open(path, disk, sizes, executor::pause);
    BodyReader bodies = new BodyReader(folder);
    int maxSyncs = disk.isSafeToOverlapSyncs() ? SyncPipeline.MAX_DEPTH : 1;
    return new ChronicleJournal(
        folder,
        sizes,
        executor,
        bodies,
        new JournalWriter(folder, sizes, bodies, executor, maxSyncs));
  }

  /**
   * Verifies and replays the records of every complete batch, oldest first, and then accepts
   * appends. On return, all replayed records are durable. It is called once.
   *
   * @throws IOException if the journal is damaged; then nothing is changed
   */
  public void replay(RecordHandler replay, JournalListener listener) throws IOException {
    require(JournalState.OPENED);
    state = JournalState.REPLAYING;
    lastPosition = Recovery.run(folder, replay);
    positions.resumeAfter(folder);
    writer.start(lastPosition);
    state = JournalState.RUNNING;
    this.listener = listener;
    executor.start(this::beginSync);
  }

  /** Writes the batches that wait, and returns their sync. */
  private @Nullable Runnable beginSync() {
    writing.lock();
    try {
      SyncPipeline.Sync sync = failure == null ? writer.beginSync(listener()) : null;
      return sync == null ? null : () -> finishSync(sync);
    } catch (Throwable e) {
      fail(e);
      return null;
    } finally {
      writing.unlock();
    }
  }

  /** The lock is free while the disk works, so that another thread can begin the next sync. */
  private void finishSync(SyncPipeline.Sync sync) {
    attempt(
        () -> {
          if (sync.run()) {
            listener().advanced();
          }
        });
    writing.lock();
    try {
      attempt(writer::afterSync);
      attempt(writer::growReserve);
    } finally {
      writing.unlock();
    }
  }

  /**
   * On a disk that syncs in microseconds, the two hand-offs to a journal thread cost as much as the
   * sync. So the submitting thread then syncs a small batch itself.
   */
  private boolean syncInline(WriteBatch small) {
    if (!executor.timesSyncs() || !writing.tryLock()) {
      return false;
    }
    try {
      if (failure != null || !writer.canSyncInline(small)) {
        return false;
      }
      attempt(
          () -> {
            writer.writeNow(small);
            listener().advanced();
          });
      return true;
    } finally {
      writing.unlock();
    }
  }

  /** Deferred to the next submit, so that the answers which waited for the sync leave first. */
  private void afterSyncInline() {
    if (state == JournalState.RUNNING && writing.tryLock()) {
      try {
        afterSyncDue = false;
        attempt(writer::afterSync);
      } finally {
        writing.unlock();
      }
    }
  }

  private void attempt(FileOperation work) {
    try {
      if (failure == null) {
        work.run();
      }
    } catch (Throwable e) {
      fail(e);
    }
  }

  /** A failed sync is never retried, because the kernel may have dropped its dirty pages. */
  private synchronized void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
      listener().failed(cause);
    }
  }

  private JournalListener listener() {
    return Objects.requireNonNull(listener);
  }

  @Override
  public long append(byte[] head, byte[] body, int from, int length) {
    require(JournalState.RUNNING);
    return super.append(head, body, from, length);
  }

  @Override
  public void submit() {
    if (hasOpenBatch()) {
      require(JournalState.RUNNING);
      WriteBatch closed = takeBatch();
      afterSyncDue = syncInline(closed);
      if (!afterSyncDue) {
        handOver(closed);
      }

      positions.countOverhead(BATCH_OVERHEAD_BYTES + writer.takePaddingBytes());
    } else if (afterSyncDue) {
      afterSyncInline();
    }
    if (state == JournalState.RUNNING && !isDiscarding()) {
      positions.fitToDisk();
    }
  }

  private void handOver(WriteBatch batch) {
    forgetSynced();
    unsynced.add(batch.last());
    writer.allowPadding(writer.syncDepth() > 1 && hasRoomForPadding());
    writer.submit(batch);
    executor.wake();
  }

  private void forgetSynced() {
    long durable = writer.durable();
    while (!unsynced.isEmpty() && unsynced.element() <= durable) {
      unsynced.remove();
    }
  }

  /** Padding may at most double a backlog, and takes nothing of a disk that is half full. */
  private boolean hasRoomForPadding() {
    DiskSpace space = space();
    long recordBytes = positions.bytesIn(positions.oldest(), positions.current() + 1);
    return space.kept() < 2 * (recordBytes + positions.largestBytes())
        && 2 * space.forMessages() > space.total();
  }

  @Override
  public long durable() {
    return writer.durable();
  }

  @Override
  public long typicalSyncNs() {
    return executor.timesSyncs() ? writer.typicalSyncNs() : 0;
  }

  @Override
  public int syncDepth() {
    return executor.timesSyncs() ? writer.syncDepth() : 1;
  }

  @Override
  public boolean canBeginSync() {
    forgetSynced();
    return unsynced.size() < syncDepth();
  }

  @Override
  public SyncStats syncs() {
    return writer.syncs();
  }

  @Override
  public byte[] read(long position) throws IOException {
    return bodies.read(position);
  }

  @Override
  public void discardBefore(int segment) {
    require(JournalState.RUNNING);
    int before = Math.min(segment, positions.current());
    if (before > positions.oldest()) {
      positions.dropBefore(before);
      writer.submit(new Discard(before, lastPosition));
      executor.wake();
    }
  }

  @Override
  public boolean isDiscarding() {
    return writer.deletedBefore() < positions.oldest();
  }

  @Override
  public DiskSpace space() {
    return space(folder.reserve, 0);
  }

  @Override
  public void close() throws IOException {
    if (state == JournalState.CLOSED) {
      return;
    }
    boolean running = state == JournalState.RUNNING;
    state = JournalState.CLOSED;
    executor.stop();
    // An interrupt would close the files before they were sealed.
    boolean interrupted = Thread.interrupted();
    try (folder;
        bodies;
        writer) {
      Throwable cause = failure;
      if (cause != null) {
        throw new IOException("The journal in " + folder.root + " failed: " + cause, cause);
      }
      if (running) {
        writer.seal();
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void require(JournalState wanted) {
    if (state != wanted) {
      throw new IllegalStateException(
          "The journal in " + folder.root + " is " + state + ", not " + wanted + ".");
    }
  }
}
