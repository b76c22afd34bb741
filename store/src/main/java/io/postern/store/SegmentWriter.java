package io.postern.store;

import static io.postern.store.Framing.WORD;

import io.postern.store.Segment.Boundary;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import net.openhft.chronicle.bytes.Bytes;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes one new segment, as a Chronicle queue of its own. Where a mapping is not {@linkplain
 * Disk#isSafeToMap safe}, Chronicle writes the header and the opening entry, and the rest go in its
 * framing by system calls. The writing thread owns it.
 */
final class SegmentWriter implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(SegmentWriter.class);

  /** Room for Chronicle's header or an index page, and for a sync marker, beyond the next entry. */
  private static final int SLACK_BYTES = Disk.PAGE_BYTES;

  /** An entry is long from one part in this many of the maximum size: 8 KB by default. */
  private static final int LONG_SHARE = 8;

  final Segment segment;

  private final IoRetry retry;
  private final byte[] entryBytes;
  private final ByteBuffer entry;
  private final byte[] prefixBytes = new byte[EntryFormat.RECORD_PREFIX_BYTES];
  private final ByteBuffer prefix = EntryFormat.wrap(prefixBytes);

  /** An entry as the file has it, with the framing before it. */
  private final byte[] framedBytes;

  private final ByteBuffer framed;

  private @Nullable SegmentFile file;
  private @Nullable ChronicleAppender chronicle;
  private volatile int forcedOffset;

  /** Where the latest padding ends in the file. */
  private long paddedTo;

  /** A sync marker that will be read back with the next entry, which saves a system call. */
  private @Nullable MappedEntry uncheckedMarker;

  /**
   * What should be in the file.
   *
   * @param from where the framing before the entry begins
   * @param bytes begin with the entry, of which {@code mappedLength} went through the mapping
   */
  private record MappedEntry(long from, long at, int length, byte[] bytes, int mappedLength) {}

  private SegmentWriter(Segment segment, IoRetry retry, JournalSizes sizes) {
    this.segment = segment;
    this.retry = retry;
    entryBytes = new byte[EntryFormat.HEADER_BYTES + sizes.entryBytes()];
    entry = EntryFormat.wrap(entryBytes);
    framedBytes = new byte[2 * SLACK_BYTES + entryBytes.length];
    framed = EntryFormat.wrap(framedBytes);
  }

  /** Creates a segment that holds its opening entry, not yet forced. */
  static SegmentWriter create(
      Segment segment, JournalFolder folder, JournalSizes sizes, int previousLength, int maxSyncs)
      throws IOException {
    SegmentWriter writer = new SegmentWriter(segment, folder.retry, sizes);
    folder.retry.write(
        () -> {
          folder.retry.requireDescriptors();
          try {
            writer.open(folder, sizes, previousLength, maxSyncs);
          } catch (IOException | RuntimeException e) {
            writer.close();
            folder.disk.delete(segment.file);
            folder.disk.delete(segment.metadataFile);
            throw new IOException("Cannot create " + segment.file + ": " + e, e);
          }
        });
    return writer;
  }

  private void open(JournalFolder folder, JournalSizes sizes, int previousLength, int maxSyncs)
      throws IOException {
    SegmentFile.create(segment.metadataFile, folder.disk, !folder.isSafeToMap);
    chronicle = new ChronicleAppender(segment, sizes);
    // Only now: a new appender that finds a blank file waits 20 seconds for its header.
    SegmentFile.create(segment.file, folder.disk, !folder.isSafeToMap);
    file = new SegmentFile(segment.file, folder.disk, sizes);
    file.openSyncHandles(maxSyncs);
    entry.position(EntryFormat.HEADER_BYTES).putInt(previousLength);
    int length = fillHeader(EntryFormat.OPENING);
    MappedEntry opening = appendMapped(chronicle, 0, entryBytes, length);
    readBack(opening);
    long end = opening.at() + length;
    if (!folder.isSafeToMap) {
      unmap();
      file.rewriteUpTo(end);
    }
    endEntry(0, end);
  }

  /** Whether so many bytes fit in space that is already preallocated and synced. */
  boolean isReadyFor(long bytes) {
    return file().isPreallocatedOnDisk(endInFile() + bytes + 2L * SLACK_BYTES);
  }

  void write(byte[] head, byte[] body, int from, int length) throws IOException {
    prefix.putInt(0, head.length).putInt(Integer.BYTES, length);
    put(prefixBytes, 0, prefixBytes.length);
    put(head, 0, head.length);
    put(body, from, from + length);
  }

  private void put(byte[] bytes, int from, int to) throws IOException {
    for (int done = from; done < to; ) {
      if (!entry.hasRemaining()) {
        flush(EntryFormat.PART);
      }
      int length = Math.min(to - done, entry.remaining());
      entry.put(bytes, done, length);
      done += length;
    }
  }

  /** Forces all that is written, while no other sync is in flight. It ends no batch. */
  void force() throws IOException {
    endEntryAs(EntryFormat.PART);
    prepareSync(0).runAlone();
  }

  /** Ends the entry under way, if there is one, as the given kind. */
  void endEntryAs(int kind) throws IOException {
    if (entry.position() > EntryFormat.HEADER_BYTES) {
      flush(kind);
    } else if (uncheckedMarker != null) {
      readBack(uncheckedMarker);
    }
  }

  /**
   * Has the next entry begin a page. The kernel writes a page for one sync at a time, so two syncs
   * that share one cannot overlap.
   *
   * @return the bytes that this wastes
   */
  long pad() throws IOException {
    long end = segment.end().fileOffset();
    if (chronicle == null) {
      return 0;
    }
    retry.write(() -> file().preallocate(end + Disk.PAGE_BYTES + SLACK_BYTES));
    paddedTo = chronicle.padToPageEnd();
    return paddedTo - end;
  }

  /** Prepares the sync of all entries that have ended. */
  PreparedSync prepareSync(int handle) {
    Boundary end = segment.end();
    PreparedSync sync =
        chronicle == null
            ? file().prepareSync(handle)
            : file().prepareSyncUpTo(endInFile(), handle);
    return sync.andWhenDurable(() -> forcedOffset = end.offset());
  }

  private long endInFile() {
    return Math.max(paddedTo, segment.end().fileOffset());
  }

  /** Records in the file that the last sync finished. It does not sync, or wait for space. */
  void writeSyncMarker() throws IOException {
    if (chronicle != null) {
      flushMapped(chronicle, EntryFormat.SYNC_MARKER);
      return;
    }
    try {
      flushUnmapped(EntryFormat.SYNC_MARKER);
    } catch (IOException diskFull) {
      LOG.trace("The next entry takes this one's place, and meets the same fault", diskFull);
    }
  }

  void preallocateAhead() {
    if (chronicle != null) {
      file().preallocateAhead();
    }
  }

  private void flush(int kind) throws IOException {
    if (chronicle == null) {
      retry.write(() -> flushUnmapped(kind));
      return;
    }
    long needed = endInFile() + entry.position() + SLACK_BYTES;
    if (!file().isPreallocated(needed) && !isLong()) {
      retry.write(() -> file().preallocate(needed));
    }
    flushMapped(chronicle, kind);
  }

  private boolean isLong() {
    return entry.position() - EntryFormat.HEADER_BYTES >= entry.capacity() / LONG_SHARE;
  }

  private void flushUnmapped(int kind) throws IOException {
    int length = fillHeader(kind);
    long at = Framing.align(segment.end().fileOffset());
    file().write(framed.clear().putInt(length).put(entryBytes, 0, length).flip(), at);
    endEntry(length - EntryFormat.HEADER_BYTES, at + WORD + length);
  }

  private void flushMapped(ChronicleAppender mapped, int kind) throws IOException {
    int length = fillHeader(kind);
    boolean defers = kind == EntryFormat.SYNC_MARKER && uncheckedMarker == null;
    byte[] bytes = defers ? Arrays.copyOf(entryBytes, length) : entryBytes;
    MappedEntry appended = appendMapped(mapped, segment.end().fileOffset(), bytes, length);
    if (defers) {
      uncheckedMarker = appended;
    } else {
      readBack(appended);
    }
    endEntry(length - EntryFormat.HEADER_BYTES, appended.at() + length);
  }

  /** Returns the entry's length. */
  private int fillHeader(int kind) {
    int length = entry.position();
    entry
        .putLong(EntryFormat.STAMP, segment.stamp)
        .putInt(EntryFormat.OFFSET, segment.end().offset());
    entry.putInt(EntryFormat.FORCED, forcedOffset).putInt(EntryFormat.KIND, kind);
    entry.putInt(EntryFormat.CHECKSUM, EntryFormat.checksum(entryBytes, 0, length));
    return length;
  }

  private void endEntry(int recordBytes, long fileOffset) {
    segment.endAt(new Boundary(segment.end().offset() + recordBytes, fileOffset));
    entry.position(EntryFormat.HEADER_BYTES);
  }

  private MappedEntry appendMapped(
      ChronicleAppender mapped, long previousEnd, byte[] bytes, int length) throws IOException {
    long end = mapped.append(document -> fill(document, length));
    return new MappedEntry(
        Framing.align(previousEnd), end - length, length, bytes, isLong() ? 0 : length);
  }

  /**
   * A long entry is written with {@code pwrite}. That allocates its blocks, and avoids a page fault
   * and a TLB flush for each 4 KB.
   */
  private void fill(Bytes<?> document, int length) throws IOException {
    if (!isLong()) {
      document.write(entryBytes, 0, length);
      return;
    }
    long at = document.writePosition();
    retry.write(
        () -> {
          file().write(ByteBuffer.wrap(entryBytes, 0, length), at);
          file().preallocate(at + length + SLACK_BYTES);
        });
    document.writeSkip(length);
  }

  /**
   * Reads back what went through the mapping. When the kernel refuses a store, the JVM skips it and
   * reports that only later, so a sync would succeed without it.
   */
  private void readBack(MappedEntry last) throws IOException {
    MappedEntry first = Objects.requireNonNullElse(uncheckedMarker, last);
    uncheckedMarker = null;
    long length = last.at() + last.mappedLength() - first.from();
    if (first.at() - first.from() >= WORD
        && last.at() - last.from() >= WORD
        && length <= framed.capacity()) {
      file().read(framed.clear().limit((int) length), first.from());
      if (wasRead(last, first.from()) && (first.equals(last) || wasRead(first, first.from()))) {
        return;
      }
    }
    throw new IOException(
        "A write to " + segment.file + " was lost. Its disk is full or has failed.");
  }

  private boolean wasRead(MappedEntry expected, long readFrom) {
    int start = (int) (expected.at() - readFrom);
    long at = expected.from() - readFrom;
    while (at < start - WORD && Framing.isMetadata(framed.getInt((int) at))) {
      at = Framing.afterMetadata(at, framed.getInt((int) at));
    }
    int compared = expected.mappedLength();
    return at == start - WORD
        && framed.getInt((int) at) == expected.length()
        && Arrays.equals(framedBytes, start, start + compared, expected.bytes(), 0, compared);
  }

  private SegmentFile file() {
    return Objects.requireNonNull(file);
  }

  private void unmap() {
    ChronicleAppender mapped = chronicle;
    chronicle = null;
    if (mapped != null) {
      mapped.close();
    }
  }

  @Override
  public void close() throws IOException {
    SegmentFile open = file;
    file = null;
    try (open) {
      unmap();
    }
  }
}
