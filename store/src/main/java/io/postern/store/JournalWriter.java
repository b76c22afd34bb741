package io.postern.store;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The journal's work on disk: writes groups, forces them, rolls and discards segments. Any thread
 * may submit work and read the progress; one thread at a time does the rest.
 */
final class JournalWriter implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(JournalWriter.class);

  record Appended(long position, byte[] head, byte[] body) {}

  record Group(List<Appended> records, long bytes) {}

  /** A request to delete the segments before one, once a position is durable. */
  record Discard(int before, long oncePosition) {}

  private final JournalFolder folder;
  private final Sizes sizes;
  private final Reserve reserve;
  private final BodyReader bodies;
  private final Executor deleter;
  private final Queue<Group> groups = new ConcurrentLinkedQueue<>();
  private final Queue<Discard> discards = new ConcurrentLinkedQueue<>();
  private final List<Group> batch = new ArrayList<>();
  private final Pace pace = new Pace();

  private @Nullable SegmentWriter current;
  private long keptBytes;
  private volatile long durable;
  private volatile Syncs syncs = new Syncs(0, 0);
  private final AtomicLong writtenBytes = new AtomicLong();

  JournalWriter(
      JournalFolder folder, Sizes sizes, Reserve reserve, BodyReader bodies, Executor deleter) {
    this.folder = folder;
    this.sizes = sizes;
    this.reserve = reserve;
    this.bodies = bodies;
    this.deleter = deleter;
  }

  /** Opens the segment after the recovered ones, none of which is ever written again. */
  void start(long lastRecovered) throws IOException {
    durable = lastRecovered;
    keptBytes = folder.keptBytes();
    openNext(folder.manifest().newestLength());
    reserve.fit(keptBytes);
  }

  void submit(Group group) {
    groups.add(group);
  }

  void submit(Discard discard) {
    discards.add(discard);
  }

  long durable() {
    return durable;
  }

  Syncs syncs() {
    return syncs;
  }

  /** The record bytes forced since the start. */
  long writtenBytes() {
    return writtenBytes.get();
  }

  long typicalSyncNs() {
    return pace.typicalNs();
  }

  /** Does what is waiting, with one sync for all groups, and says whether anything was. */
  boolean step(Journal.Listener listener) throws IOException {
    // Discards come first: on a full disk the groups may need their space.
    boolean discarded = discardWhatIsDue();
    long bytes = 0;
    for (Group group = groups.poll(); group != null; group = groups.poll()) {
      batch.add(group);
      bytes += group.bytes();
    }
    if (batch.isEmpty()) {
      return discarded;
    }
    forceBatch(bytes, listener);
    followUp();
    reserve.growFor(keptBytes);
    return true;
  }

  /**
   * Whether a group needs one short sync and nothing else: no roll, new space, queue or discard.
   */
  boolean isQuick(Group group) {
    long last = group.records().get(group.records().size() - 1).position();
    return pace.isQuick(group.bytes())
        && groups.isEmpty()
        && discards.isEmpty()
        && Journal.segmentOf(last) == current().segment.number
        && current().isReadyFor(group.bytes());
  }

  /** Forces a group that {@link #isQuick}. */
  boolean forceAlone(Group group, Journal.Listener listener) throws IOException {
    batch.add(group);
    forceBatch(group.bytes(), listener);
    return true;
  }

  private void forceBatch(long bytes, Journal.Listener listener) throws IOException {
    long last = writeBatch();
    long startNs = System.nanoTime();
    current().force(Entry.COMMIT);
    long endNs = System.nanoTime();
    syncs = new Syncs(syncs.count() + 1, syncs.totalNs() + endNs - startNs);
    pace.synced(bytes, endNs - startNs);
    writtenBytes.addAndGet(bytes);
    keptBytes += bytes;
    durable = last;
    listener.advanced();
  }

  /** Does what follows a sync but need not hold up its answers. */
  boolean followUp() throws IOException {
    if (groups.isEmpty()) {
      current().writeWitness();
    }
    current().claimAhead();
    return true;
  }

  private long writeBatch() throws IOException {
    long last = 0;
    for (Group group : batch) {
      for (Appended record : group.records()) {
        last = record.position();
        if (Journal.segmentOf(last) != current().segment.number) {
          roll();
        }
        current().write(record.head(), record.body());
      }
    }
    batch.clear();
    return last;
  }

  private void roll() throws IOException {
    current().force(Entry.PART);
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
    current = new SegmentWriter(segment, folder.disk, reserve, sizes);
    current.writeOpening(previousLength);
    current.force(Entry.PART);
    folder.disk.forceFolder(segment.folder);
    folder.disk.forceFolder(folder.root);
    folder.save(folder.manifest().withNewest(segment.number, Manifest.UNSEALED));
    folder.segments().put(segment.number, segment);
  }

  private boolean discardWhatIsDue() throws IOException {
    int before = 0;
    while (!discards.isEmpty() && discards.element().oncePosition() <= durable) {
      before = discards.remove().before();
    }
    if (before == 0) {
      return false;
    }
    if (before > current().segment.number) {
      // On a full disk the roll needs the space of the older ones.
      discardBefore(current().segment.number);
      roll();
    }
    discardBefore(before);
    return true;
  }

  /** One write drops them all, so the order in which the deletions reach the disk cannot matter. */
  private void discardBefore(int before) throws IOException {
    if (before == folder.manifest().oldest()) {
      return;
    }
    folder.save(folder.manifest().withOldest(before));
    while (folder.segments().firstKey() < before) {
      Segment segment = folder.segments().pollFirstEntry().getValue();
      keptBytes -= segment.end().offset();
      deleter.execute(() -> delete(segment));
    }
  }

  private void delete(Segment segment) {
    try {
      bodies.forget(segment.number);
      folder.delete(segment);
    } catch (IOException e) {
      LOG.warn("Cannot delete {}; the next start tries again: {}", segment.folder, e.toString());
    }
  }

  /** Records where the journal ends, so that the next start takes no damage for a torn tail. */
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
