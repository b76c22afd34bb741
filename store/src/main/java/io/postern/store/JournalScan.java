package io.postern.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A read-only scan of a stopped journal, which finds all damage and every readable record. On an
 * undamaged journal it gives exactly what recovery would. One thread owns it.
 */
public final class JournalScan implements Closeable {
  private final Path root;
  private final @Nullable FolderLock lock;
  private final NavigableMap<Long, ReadableRange> ranges = new TreeMap<>();
  private final List<Damage> damage = new ArrayList<>();
  private @Nullable RecordReader reader;
  private @Nullable ReadableRange beingRead;
  private boolean sealed;
  private long totalBytes;

  /** Records that end after this position were never confirmed. */
  private long limit;

  private JournalScan(Path root, @Nullable FolderLock lock) {
    this.root = root;
    this.lock = lock;
  }

  /**
   * Checks every entry, and keeps a queue manager from starting until it is closed.
   *
   * @throws IOException if the journal is in use, in a newer format or closed to this user
   */
  public static JournalScan open(Path root, ProgressListener progress) throws IOException {
    boolean lockable = Files.isWritable(root.resolve(FolderLock.FILE));
    JournalScan scan = new JournalScan(root, lockable ? FolderLock.acquire(root) : null);
    try {
      scan.check(scan.manifest(), progress);
      return scan;
    } catch (IOException | RuntimeException e) {
      scan.close();
      throw e;
    }
  }

  /** The manifest, or one made from the segments if it is lost or out of date. */
  private Manifest manifest() throws IOException {
    Path file = root.resolve(Manifest.FILE);
    Manifest found;
    try {
      found = Manifest.read(file);
    } catch (DamagedJournalException unusable) {
      found = null;
    }
    if (found != null) {
      int newest = Recovery.newestWithBatchEnd(root, found);
      if (newest == found.newest()) {
        return found;
      }
      damage.add(new Damage(0, 0, file + " is older than segment " + newest));
      return found.withNewest(newest, Manifest.UNSEALED);
    }
    NavigableSet<Integer> numbers = JournalFolder.numbersWithFiles(root);
    damage.add(new Damage(0, Damage.UNKNOWN, file + " is missing, blank or fails its checksum"));
    for (int number : numbers) {
      OptionalLong id = EntrySearch.journalId(new Segment(root, 0, number));
      if (id.isPresent()) {
        return new Manifest(id.getAsLong(), numbers.first(), numbers.last(), Manifest.UNSEALED);
      }
    }
    return Manifest.fresh();
  }

  /** Newest first, because each segment says how much of the one before it is valid. */
  private void check(Manifest manifest, ProgressListener progress) throws IOException {
    sealed = manifest.newestLength() != Manifest.UNSEALED;
    List<Segment> segments = new ArrayList<>();
    long fileBytes = 0;
    for (int number : JournalFolder.numbersWithFiles(root).descendingSet()) {
      if (number >= manifest.oldest() && number <= manifest.newest()) {
        segments.add(new Segment(root, manifest.id(), number));
        fileBytes += Files.size(segments.get(segments.size() - 1).file);
      }
    }
    int expected = manifest.newest();
    int length = manifest.newestLength();
    long done = 0;
    for (Segment segment : segments) {
      boolean follows = noneMissing(segment.number + 1, expected);
      SegmentScanner scan =
          SegmentScanner.of(segment, follows ? length : SegmentScanner.UNKNOWN_LENGTH);
      scan.ranges.forEach(range -> ranges.put(range.start(), range));
      damage.addAll(scan.damage);
      limit = Math.max(limit, scan.lastBatchEnd);
      length = scan.previousLength;
      expected = segment.number - 1;
      done += Files.size(segment.file);
      progress.reached(done, fileBytes);
    }
    noneMissing(manifest.oldest(), expected);
    damage.sort(Comparator.comparingLong(Damage::position));
    // The damage may hide the batch end that confirmed the records before it.
    damage.stream()
        .filter(Damage::mayHideRecords)
        .forEach(fault -> limit = Math.max(limit, fault.position()));
    totalBytes = ranges.values().stream().mapToLong(one -> one.end() - one.start()).sum();
  }

  private boolean noneMissing(int first, int last) {
    if (first <= last) {
      String more = first == last ? "" : ", as is every segment up to " + last;
      damage.add(
          new Damage(
              Segment.position(first, 0),
              Damage.UNKNOWN,
              new Segment(root, 0, Math.max(0, first)).file + " is missing" + more));
    }
    return first > last;
  }

  /** Whether the manifest records the journal's end, as after a clean stop or a backup. */
  public boolean isSealed() {
    return sealed;
  }

  /** The bytes of the records that can be read. */
  public long bytes() {
    return totalBytes;
  }

  /** Replays the readable records, oldest first, and reports each fault at its position. */
  public void replay(
      Journal.RecordHandler records, Consumer<Damage> faults, ProgressListener progress)
      throws IOException {
    int reported = 0;
    long done = 0;
    for (ReadableRange range : ranges.values()) {
      for (;
          reported < damage.size() && damage.get(reported).position() <= range.start();
          reported++) {
        faults.accept(damage.get(reported));
      }
      long position = range.start();
      try (RecordReader from = new RecordReader(range.segment)) {
        for (long bytes;
            (bytes = from.replayOne(position, limit, records)) > 0;
            position += bytes) {
          done += bytes;
          progress.reached(done, totalBytes);
        }
      }
      long unread = Math.min(limit, range.end()) - position;
      if (unread > 0 && !(range.isCut && hidesRecordsAt(range.end(), reported))) {
        String fault = range.segment.file + " has no whole record at offset " + (int) position;
        faults.accept(new Damage(position, unread, fault));
      }
    }
    damage.subList(reported, damage.size()).forEach(faults);
  }

  private boolean hidesRecordsAt(long position, int index) {
    return index < damage.size()
        && damage.get(index).position() == position
        && damage.get(index).mayHideRecords();
  }

  /** Reads the body of a record that {@link #replay} finds. */
  public byte[] read(long position) throws IOException {
    Map.Entry<Long, ReadableRange> range = ranges.floorEntry(position);
    List<byte[]> found = new ArrayList<>(1);
    if (range != null && position < range.getValue().end()) {
      if (reader == null || beingRead != range.getValue()) {
        closeReader();
        beingRead = range.getValue();
        reader = new RecordReader(beingRead.segment);
      }
      reader.replayOne(position, limit, (unused, head, body) -> found.add(copyOf(body)));
    }
    if (found.isEmpty()) {
      throw new IOException("No record can be read at position " + position + " of " + root);
    }
    return found.get(0);
  }

  private static byte[] copyOf(ByteBuffer lent) {
    byte[] bytes = new byte[lent.remaining()];
    lent.get(bytes);
    return bytes;
  }

  private void closeReader() throws IOException {
    RecordReader open = reader;
    reader = null;
    if (open != null) {
      open.close();
    }
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      closeReader();
    }
  }
}
