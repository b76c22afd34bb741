package io.postern.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The journal's work on disk: writes batches, forces them, rolls and discards segments. Any thread
 * may submit work, read the progress and run a sync that has begun. One thread at a time does the
 * rest.
 */
final class JournalWriter implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(JournalWriter.class);

  record Appended(long position, byte[] head, byte[] body, int from, int length) {
    /** Small enough that a record at the end of a full segment still has a 32-bit end offset. */
    private static final int MAX_BYTES = 1 << 30;

    /** What a record would take in its segment. It refuses one that is too long. */
    static int checkedBytes(byte[] head, byte[] body, int from, int length) {
      Objects.checkFromIndexSize(from, length, body.length);
      long bytes = (long) EntryFormat.RECORD_PREFIX_BYTES + head.length + length;
      if (bytes > MAX_BYTES) {
        throw new IllegalArgumentException(
            "A record of " + bytes + " bytes is over the journal's limit of " + MAX_BYTES + ".");
      }
      return (int) bytes;
    }

    int bytes() {
      return EntryFormat.RECORD_PREFIX_BYTES + head.length + length;
    }
  }

  record WriteBatch(List<Appended> records, long bytes) {
    long last() {
      return records.get(records.size() - 1).position();
    }
  }

  /** A request to delete the segments before one, once a position is durable. */
  record Discard(int before, long oncePosition) {}

  private final JournalFolder folder;
  private final JournalSizes sizes;
  private final BodyReader bodies;
  private final JournalExecutor executor;
  private final Queue<WriteBatch> submitted = new ConcurrentLinkedQueue<>();
  private final Queue<Discard> discards = new ConcurrentLinkedQueue<>();
  private final int maxSyncs;
  private final SyncPipeline pipeline;
  private final InlineSync inlineSync = InlineSync.ON_FAST_DISKS;

  /** Segments that could not be deleted, as when Windows finds one open. The deleter owns it. */
  private final List<Segment> undeleted = new ArrayList<>();

  private @Nullable SegmentWriter current;
  private long keptBytes;
  private volatile boolean mayPad;
  private volatile long durable;
  private volatile int deletedBefore;

  private final AtomicLong writtenBytes = new AtomicLong();
  private final AtomicLong paddingBytes = new AtomicLong();

  JournalWriter(
      JournalFolder folder,
      JournalSizes sizes,
      BodyReader bodies,
      JournalExecutor executor,
      int maxSyncs) {
    this.folder = folder;
    this.sizes = sizes;
    this.bodies = bodies;
    this.executor = executor;
    this.maxSyncs = maxSyncs;
    pipeline = new SyncPipeline(maxSyncs, executor::nowNs);
  }

  /** Opens the segment after the recovered ones, none of which is ever written again. */
  void start(long lastRecovered) throws IOException {
    durable = lastRecovered;
    deletedBefore = folder.manifest().oldest();
    keptBytes = folder.keptBytes();
    openNext(folder.manifest().newestLength());
    folder.reserve.fit(keptBytes);
  }

  void submit(WriteBatch batch) {
    submitted.add(batch);
  }

  void submit(Discard discard) {
    discards.add(discard);
  }

  long durable() {
    return durable;
  }

  /** The deletion of every segment before this one is over. */
  int deletedBefore() {
    return deletedBefore;
  }

  SyncStats syncs() {
    return pipeline.stats();
  }

  /** The record bytes written since the start. */
  long writtenBytes() {
    return writtenBytes.get();
  }

  /** Says whether the disk has room to pad syncs, so that they can overlap. */
  void allowPadding(boolean allowed) {
    mayPad = allowed;
  }

  /** The disk space that padding has taken since the last call. */
  long takePaddingBytes() {
    return paddingBytes.getAndSet(0);
  }

  long typicalSyncNs() {
    return pipeline.typicalSyncNs();
  }

  int syncDepth() {
    return pipeline.depth();
  }

  /**
   * Writes the batches that are waiting, for one sync. It returns null if there are none, or if
   * they must wait for a sync in flight, whose thread then calls this again.
   */
  SyncPipeline.@Nullable Sync beginSync(Journal.JournalListener listener) throws IOException {
    boolean isAlone = pipeline.isEmpty();
    if (isAlone) {
      // Discards come first: on a full disk the batches may need their space.
      discardWhatIsDue(listener);
    } else if (pipeline.isFull() || !discards.isEmpty()) {
      return null;
    }
    List<WriteBatch> batches = new ArrayList<>();
    // A roll closes the file, so it needs every earlier sync to have ended.
    while (!submitted.isEmpty() && (isAlone || fitsOpenSegment(submitted.element()))) {
      batches.add(submitted.remove());
    }
    return batches.isEmpty() ? null : write(batches);
  }

  private boolean fitsOpenSegment(WriteBatch batch) {
    return Journal.segmentOf(batch.last()) == current().segment.number;
  }

  /** Whether a batch needs only one fast sync: no roll, preallocation, earlier batch or discard. */
  boolean canSyncInline(WriteBatch batch) {
    return inlineSync.isWorthwhile(batch.bytes(), typicalSyncNs())
        && submitted.isEmpty()
        && discards.isEmpty()
        && pipeline.isEmpty()
        && fitsOpenSegment(batch)
        && current().isReadyFor(batch.bytes());
  }

  /** Writes and syncs a batch at once, while none is waiting or in flight. */
  void writeNow(WriteBatch batch) throws IOException {
    write(List.of(batch)).run();
  }

  void growReserve() {
    folder.reserve.growFor(keptBytes);
  }

  /** Finishes segments until this one is open. */
  void rollTo(int segment) throws IOException {
    while (current().segment.number < segment) {
      roll();
    }
  }

  private SyncPipeline.Sync write(List<WriteBatch> batches) throws IOException {
    long bytes = 0;
    for (WriteBatch batch : batches) {
      writeRecords(batch);
      bytes += batch.bytes();
    }
    keptBytes += bytes;
    writtenBytes.addAndGet(bytes);
    long last = batches.get(batches.size() - 1).last();
    current().endEntryAs(EntryFormat.BATCH_END);
    if (mayPad && pipeline.isOverlapping()) {
      paddingBytes.addAndGet(current().pad());
    }
    PreparedSync sync = current().prepareSync(pipeline.nextHandle());
    return pipeline.begin(sync.andWhenDurable(() -> durable = last), bytes);
  }

  /** Does the work that follows a sync and need not delay its answers. */
  void afterSync() throws IOException {
    if (submitted.isEmpty() && pipeline.isEmpty()) {
      current().writeSyncMarker();
    }
    current().preallocateAhead();
  }

  private void writeRecords(WriteBatch batch) throws IOException {
    for (Appended record : batch.records()) {
      if (Journal.segmentOf(record.position()) != current().segment.number) {
        roll();
      }
      current().write(record.head(), record.body(), record.from(), record.length());
    }
  }

  private void roll() throws IOException {
    current().force();
    openNext(finishSegment());
  }

  private int finishSegment() throws IOException {
    Segment segment = current().segment;
    close();
    folder.trim(segment);
    return segment.end().offset();
  }

  /** The manifest lists a segment only once it is on disk, and before it holds any record. */
  private void openNext(int previousLength) throws IOException {
    Segment segment = folder.newSegment(Math.incrementExact(folder.manifest().newest()));
    current = SegmentWriter.create(segment, folder, sizes, previousLength, maxSyncs);
    current.force();
    folder.forceNames(segment.folder);
    folder.forceNames(folder.root);
    folder.save(folder.manifest().withNewest(segment.number, Manifest.UNSEALED));
    folder.segments().put(segment.number, segment);
  }

  void discardWhatIsDue(Journal.JournalListener listener) throws IOException {
    int before = 0;
    while (!discards.isEmpty() && discards.element().oncePosition() <= durable) {
      before = discards.remove().before();
    }
    if (before == 0) {
      return;
    }
    if (before > current().segment.number) {
      // On a full disk the roll needs the space of the older ones.
      discardBefore(current().segment.number, listener);
      roll();
    }
    discardBefore(before, listener);
  }

  /** One manifest write drops all the segments, so the order of deletion does not matter. */
  private void discardBefore(int before, Journal.JournalListener listener) throws IOException {
    if (before == folder.manifest().oldest()) {
      return;
    }
    folder.save(folder.manifest().withOldest(before));
    List<Segment> dropped = new ArrayList<>();
    while (folder.segments().firstKey() < before) {
      Segment segment = folder.segments().pollFirstEntry().getValue();
      keptBytes -= segment.end().offset();
      dropped.add(segment);
    }
    executor.runInBackground(
        () -> {
          undeleted.addAll(dropped);
          undeleted.removeIf(this::delete);
          deletedBefore = before;
          listener.advanced();
        });
  }

  private boolean delete(Segment segment) {
    try {
      bodies.forget(segment.number);
      folder.retry.read(() -> folder.delete(segment));
      return true;
    } catch (IOException e) {
      if (Files.notExists(segment.folder)) {
        return true;
      }
      LOG.warn("Cannot delete {}; the next discard tries again: {}", segment.folder, e.toString());
      return false;
    }
  }

  /** Records where the journal ends, so that a start does not mistake damage for a torn tail. */
  void seal() throws IOException {
    int length = finishSegment();
    folder.save(folder.manifest().withNewest(folder.manifest().newest(), length));
  }

  private SegmentWriter current() {
    return Objects.requireNonNull(current);
  }

  /** Lets go of the open segment, and forces nothing. */
  @Override
  public void close() throws IOException {
    SegmentWriter open = current;
    current = null;
    if (open != null) {
      open.close();
    }
  }
}
