package io.postern.store;

import io.postern.store.Segment.Place;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.SyncMode;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.RollCycles;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.chronicle.wire.DocumentContext;

/** Writes one new segment, as a Chronicle queue of its own. The writing thread owns it. */
final class SegmentWriter implements Closeable {
  /** Room for Chronicle's header or an index page, and for a witness, beyond the next entry. */
  private static final int SLACK_BYTES = Disk.PAGE_BYTES;

  /** An entry is long from this share of the largest: two pages, at the standard sizes. */
  private static final int LONG_SHARE = 8;

  final Segment segment;

  private final Reserve reserve;
  private final byte[] entryBytes;
  private final ByteBuffer entry;
  private final byte[] prefixBytes = new byte[Entry.RECORD_PREFIX_BYTES];
  private final ByteBuffer prefix = Entry.wrap(prefixBytes);
  private final SegmentFile file;
  private final ChronicleQueue queue;
  private final ExcerptAppender appender;
  private int forcedOffset;

  SegmentWriter(Segment segment, Disk disk, Reserve reserve, Sizes sizes) throws IOException {
    this.segment = segment;
    this.reserve = reserve;
    entryBytes = new byte[Entry.HEADER_BYTES + sizes.entryBytes()];
    entry = Entry.wrap(entryBytes).position(Entry.HEADER_BYTES);
    reserve.claim(() -> SegmentFile.create(segment.metadataFile, disk));
    // Nothing reads Chronicle's index, so it is as sparse as still allows four million entries.
    queue =
        SingleChronicleQueueBuilder.binary(segment.folder)
            .rollCycle(RollCycles.FAST_DAILY)
            .epoch(0)
            .timeProvider(() -> 0)
            .syncMode(SyncMode.NONE)
            .blockSize(sizes.blockBytes())
            .indexCount(128)
            .indexSpacing(256)
            .build();
    try {
      appender = queue.createAppender();
      appender.singleThreadedCheckDisabled(true);
      // Only now: a new appender that finds a blank file waits 20 seconds for its header.
      reserve.claim(() -> SegmentFile.create(segment.file, disk));
      file = new SegmentFile(segment.file, disk, sizes);
    } catch (IOException | RuntimeException e) {
      queue.close();
      throw e;
    }
  }

  void writeOpening(int previousLength) throws IOException {
    entry.putInt(previousLength);
    flush(Entry.OPENING);
  }

  /** Whether so many bytes fit in space that is already claimed and on disk. */
  boolean isReadyFor(long bytes) {
    return file.hasForcedClaim(segment.end().fileOffset() + bytes + 2L * SLACK_BYTES);
  }

  void write(byte[] head, byte[] body) throws IOException {
    prefix.putInt(0, head.length).putInt(Integer.BYTES, body.length);
    put(prefixBytes);
    put(head);
    put(body);
  }

  private void put(byte[] bytes) throws IOException {
    for (int done = 0; done < bytes.length; ) {
      if (!entry.hasRemaining()) {
        flush(Entry.PART);
      }
      int length = Math.min(bytes.length - done, entry.remaining());
      entry.put(bytes, done, length);
      done += length;
    }
  }

  /** Ends the entry under way, if there is one, as the given kind, and forces the file. */
  void force(int kind) throws IOException {
    if (entry.position() > Entry.HEADER_BYTES) {
      flush(kind);
    }
    file.forceUpTo(segment.end().fileOffset());
    forcedOffset = segment.end().offset();
  }

  /** Notes the last sync in the file, without another. It fits in the slack. */
  void writeWitness() throws IOException {
    append(Entry.WITNESS);
  }

  void claimAhead() {
    file.claimAhead();
  }

  private void flush(int kind) throws IOException {
    long needed = segment.end().fileOffset() + entry.position() + SLACK_BYTES;
    if (!file.hasClaimed(needed) && !isLong()) {
      reserve.claim(() -> file.claim(needed));
    }
    append(kind);
  }

  private boolean isLong() {
    return entry.position() - Entry.HEADER_BYTES >= entry.capacity() / LONG_SHARE;
  }

  private void append(int kind) throws IOException {
    int length = entry.position();
    int offset = segment.end().offset();
    entry.putLong(Entry.STAMP, segment.stamp).putInt(Entry.OFFSET, offset);
    entry.putInt(Entry.FORCED, forcedOffset).putInt(Entry.KIND, kind);
    entry.putInt(Entry.CHECKSUM, Entry.checksum(entryBytes, 0, length));
    long fileOffset;
    try (DocumentContext document = appender.writingDocument()) {
      try {
        fileOffset = fill(Objects.requireNonNull(document.wire()).bytes(), length);
      } catch (IOException | RuntimeException | Error e) {
        document.rollbackOnClose();
        throw e;
      }
    }
    int recordBytes = kind == Entry.OPENING ? 0 : length - Entry.HEADER_BYTES;
    segment.endAt(new Place(offset + recordBytes, fileOffset));
    entry.position(Entry.HEADER_BYTES);
  }

  /**
   * Puts the entry into Chronicle's document, and returns where it ends in the file. Through the
   * mapping, each page costs a fault and later a TLB flush, so a long entry goes by a system call.
   */
  private long fill(Bytes<?> document, int length) throws IOException {
    if (!isLong()) {
      return document.write(entryBytes, 0, length).writePosition();
    }
    long at = document.writePosition();
    reserve.claim(
        () -> {
          file.write(ByteBuffer.wrap(entryBytes, 0, length), at);
          file.claim(at + length + SLACK_BYTES);
        });
    return document.writeSkip(length).writePosition();
  }

  @Override
  public void close() throws IOException {
    try (file) {
      queue.close();
    }
  }
}
