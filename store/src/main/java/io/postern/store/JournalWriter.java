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
 * may submit work and read the progress; one thread at a time does the rest.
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

  record WriteBatch(List<Appended> records, long bytes) {}

  /** A request to delete the segments before one, once a position is durable. */
  record Discard(int before, long oncePosition) {}

  private final JournalFolder folder;
  private final JournalSizes sizes;
  private final BodyReader bodies;
  private final JournalExecutor executor;
  private final Queue<WriteBatch> submitted = new ConcurrentLinkedQueue<>();
  private final Queue<Discard> discards = new ConcurrentLinkedQueue<>();
  private final List<WriteBatch> syncing = new ArrayList<>();
  private final SyncLatency syncLatency = new SyncLatency();
  private final InlineSync inlineSync = InlineSync.ON_FAST_DISKS;

  /** Segments that could not be deleted, as when Windows finds one open. The deleter owns it. */
  private final List<Segment> undeleted = new ArrayList<>();

  private @Nullable SegmentWriter current;
  private long keptBytes;
  private volatile long durable;
  private volatile int deletedBefore;
  private volatile SyncStats syncs = new SyncStats(0, 0);
  private final AtomicLong writtenBytes = new AtomicLong();

  JournalWriter(
      JournalFolder folder, JournalSizes sizes, BodyReader bodies, JournalExecutor executor) {
    this.folder = folder;
    this.sizes = sizes;
    this.bodies = bodies;
    this.executor = executor;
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
    return syncs;
  }

  /** The record bytes forced since the start. */
  long writtenBytes() {
    return writtenBytes.get();
  }

  long typicalSyncNs() {
    return syncLatency.typicalNs();
  }

  /** Does what is waiting, with one sync for all batches, and says whether anything was. */
  boolean step(Journal.JournalListener listener) throws IOException {
    // Discards come first: on a full disk the batches may need their space.
    boolean discarded = discardWhatIsDue(listener);
    long bytes = 0;
    for (WriteBatch batch = submitted.poll(); batch != null; batch = submitted.poll()) {
      syncing.add(batch);
      bytes += batch.bytes();
    }
    if (syncing.isEmpty()) {
      return discarded;
    }
    writeAndSync(bytes);
    listener.advanced();
    afterSync();
    folder.reserve.growFor(keptBytes);
    return true;
  }

  /** Whether a batch needs only one fast sync: no roll, preallocation, earlier batch or discard. */
  boolean canSyncInline(WriteBatch batch) {
    long last = batch.records().get(batch.records().size() - 1).position();
    return inlineSync.isWorthwhile(batch.bytes(), typicalSyncNs())
        && submitted.isEmpty()
        && discards.isEmpty()
        && Journal.segmentOf(last) == current().segment.number
        && current().isReadyFor(batch.bytes());
  }

  /** Writes and syncs a batch for which {@link #canSyncInline} is true. */
  boolean syncInline(WriteBatch batch, Journal.JournalListener listener) throws IOException {
    syncing.add(batch);
    writeAndSync(batch.bytes());
    listener.advanced();
    return true;
  }

  /** Writes and syncs a batch at once, for an owner that submits none. */
  void writeNow(WriteBatch batch) throws IOException {
    syncing.add(batch);
    writeAndSync(batch.bytes());
    folder.reserve.growFor(keptBytes);
  }

  /** Finishes segments until this one is open. */
  void rollTo(int segment) throws IOException {
    while (current().segment.number < segment) {
      roll();
    }
  }

  private void writeAndSync(long bytes) throws IOException {
    long last = writeAll();
    long startNs = executor.nowNs();
    current().force(EntryFormat.BATCH_END);
    long endNs = executor.nowNs();
    syncs = new SyncStats(syncs.count() + 1, syncs.totalNs() + endNs - startNs);
    syncLatency.record(bytes, endNs - startNs);
    writtenBytes.addAndGet(bytes);
    keptBytes += bytes;
    durable = last;
  }

  /** Does the work that follows a sync and need not delay its answers. */
  boolean afterSync() throws IOException {
    if (submitted.isEmpty()) {
      current().writeSyncMarker();
    }
    current().preallocateAhead();
    return true;
  }

  private long writeAll() throws IOException {
    long last = 0;
    for (WriteBatch batch : syncing) {
      for (Appended record : batch.records()) {
        last = record.position();
        if (Journal.segmentOf(last) != current().segment.number) {
          roll();
        }
        current().write(record.head(), record.body(), record.from(), record.length());
      }
    }
    syncing.clear();
    return last;
  }

  private void roll() throws IOException {
    current().force(EntryFormat.PART);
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
    current = SegmentWriter.create(segment, folder, sizes, previousLength);
    current.force(EntryFormat.PART);
    folder.forceNames(segment.folder);
    folder.forceNames(folder.root);
    folder.save(folder.manifest().withNewest(segment.number, Manifest.UNSEALED));
    folder.segments().put(segment.number, segment);
  }

  private boolean discardWhatIsDue(Journal.JournalListener listener) throws IOException {
    int before = 0;
    while (!discards.isEmpty() && discards.element().oncePosition() <= durable) {
      before = discards.remove().before();
    }
    if (before == 0) {
      return false;
    }
    if (before > current().segment.number) {
      // On a full disk the roll needs the space of the older ones.
      discardBefore(current().segment.number, listener);
      roll();
    }
    discardBefore(before, listener);
    return true;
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
