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
 * The journal's work on disk: writes groups, forces them, rolls and discards segments. Any thread
 * may submit work and read the progress; one thread at a time does the rest.
 */
final class JournalWriter implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(JournalWriter.class);

  record Appended(long position, byte[] head, byte[] body, int from, int length) {}

  record Group(List<Appended> records, long bytes) {}

  /** A request to delete the segments before one, once a position is durable. */
  record Discard(int before, long oncePosition) {}

  private final JournalFolder folder;
  private final Sizes sizes;
  private final BodyReader bodies;
  private final Driver driver;
  private final Queue<Group> groups = new ConcurrentLinkedQueue<>();
  private final Queue<Discard> discards = new ConcurrentLinkedQueue<>();
  private final List<Group> batch = new ArrayList<>();
  private final Pace pace = new Pace();

  /** Segments that could not be deleted, as when Windows finds one open. The deleter owns it. */
  private final List<Segment> undeleted = new ArrayList<>();

  private @Nullable SegmentWriter current;
  private long keptBytes;
  private volatile long durable;
  private volatile int deletedBefore;
  private volatile Syncs syncs = new Syncs(0, 0);
  private final AtomicLong writtenBytes = new AtomicLong();

  JournalWriter(JournalFolder folder, Sizes sizes, BodyReader bodies, Driver driver) {
    this.folder = folder;
    this.sizes = sizes;
    this.bodies = bodies;
    this.driver = driver;
  }

  /** Opens the segment after the recovered ones, none of which is ever written again. */
  void start(long lastRecovered) throws IOException {
    durable = lastRecovered;
    deletedBefore = folder.manifest().oldest();
    keptBytes = folder.keptBytes();
    openNext(folder.manifest().newestLength());
    folder.reserve.fit(keptBytes);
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

  /** The deletion of every segment before this one is over. */
  int deletedBefore() {
    return deletedBefore;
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
    boolean discarded = discardWhatIsDue(listener);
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
    folder.reserve.growFor(keptBytes);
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
    long startNs = driver.nowNs();
    current().force(Entry.COMMIT);
    long endNs = driver.nowNs();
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
        current().write(record.head(), record.body(), record.from(), record.length());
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
    current = SegmentWriter.create(segment, folder, sizes, previousLength);
    current.force(Entry.PART);
    folder.forceNames(segment.folder);
    folder.forceNames(folder.root);
    folder.save(folder.manifest().withNewest(segment.number, Manifest.UNSEALED));
    folder.segments().put(segment.number, segment);
  }

  private boolean discardWhatIsDue(Journal.Listener listener) throws IOException {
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

  /** One write drops them all, so the order in which the deletions reach the disk cannot matter. */
  private void discardBefore(int before, Journal.Listener listener) throws IOException {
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
    driver.runAside(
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
