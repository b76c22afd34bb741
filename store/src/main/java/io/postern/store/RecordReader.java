package io.postern.store;

import io.postern.store.Segment.Boundary;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Joins one segment's entries into records. One thread at a time owns it. */
final class RecordReader implements Closeable {
  private static final byte[] EMPTY = new byte[0];

  private final Segment segment;
  private final EntryReader entries;
  private final byte[] prefixBytes = new byte[EntryFormat.RECORD_PREFIX_BYTES];
  private final ByteBuffer prefix = EntryFormat.wrap(prefixBytes);
  private int offset;
  private boolean placed;
  private boolean indexing;

  RecordReader(Segment segment) throws IOException {
    this.segment = segment;
    entries = new EntryReader(segment);
  }

  /**
   * Checks and indexes a segment of which only the length is known, and replays every record.
   *
   * @return the position of the last, or 0
   */
  long recover(int length, Journal.RecordHandler replay) throws IOException {
    indexing = true;
    entries.open();
    segment.endAt(entries.boundary());
    long position = 0;
    while (offset < length) {
      position = Segment.position(segment.number, offset);
      requirePrefix(length);
      replay.record(position, read(headBytes()), view(bodyBytes()));
    }
    if (entries.endOffset() != length) {
      throw entries.damage();
    }
    return position;
  }

  byte[] bodyAt(int recordOffset) throws IOException {
    requirePrefix(seek(recordOffset));
    offset += headBytes();
    return read(bodyBytes());
  }

  /** Replays one record and returns its length, or zero if it does not end by {@code limit}. */
  int replayOne(long position, long limit, Journal.RecordHandler replay) throws IOException {
    long end = Math.min(limit, Segment.position(segment.number, segment.end().offset()));
    if (end - position < EntryFormat.RECORD_PREFIX_BYTES) {
      return 0;
    }
    seek((int) position);
    if (!readPrefix((int) end)) {
      return 0;
    }
    replay.record(position, read(headBytes()), view(bodyBytes()));
    return offset - (int) position;
  }

  /**
   * Seeks to a record, and returns the segment's length. The first seek uses the index, and so
   * skips earlier damage.
   */
  private int seek(int recordOffset) {
    Boundary end = segment.end();
    entries.limitTo(end);
    offset = recordOffset;
    boolean lost = !placed || offset < entries.startOffset();
    if (lost || offset > entries.endOffset()) {
      Boundary indexed = segment.floorBoundary(offset);
      if (lost || indexed.offset() > entries.endOffset()) {
        entries.moveTo(indexed);
      }
    }
    placed = true;
    return end.offset();
  }

  /** Says whether the lengths are those of a record that ends by an offset. */
  private boolean readPrefix(int endOffset) throws IOException {
    fill(prefixBytes);
    return (headBytes() | bodyBytes()) >= 0
        && (long) headBytes() + bodyBytes() <= endOffset - offset;
  }

  private void requirePrefix(int endOffset) throws IOException {
    if (!readPrefix(endOffset)) {
      throw new DamagedJournalException(
          segment.file, "has no record at offset " + (offset - EntryFormat.RECORD_PREFIX_BYTES));
    }
  }

  private int headBytes() {
    return prefix.getInt(0);
  }

  private int bodyBytes() {
    return prefix.getInt(Integer.BYTES);
  }

  /** Most records lie within one entry, and then need no copy. */
  private ByteBuffer view(int length) throws IOException {
    if (length > entries.endOffset() - offset) {
      return ByteBuffer.wrap(read(length));
    }
    offset += length;
    return entries.view(offset - length, length);
  }

  private byte[] read(int length) throws IOException {
    return length == 0 ? EMPTY : fill(new byte[length]);
  }

  private byte[] fill(byte[] target) throws IOException {
    for (int done = 0; done < target.length; ) {
      while (offset >= entries.endOffset()) {
        if (!entries.next()) {
          throw entries.damage();
        }
        if (indexing) {
          segment.endAt(entries.boundary());
        }
      }
      int length = Math.min(target.length - done, entries.endOffset() - offset);
      entries.copy(offset, target, done, length);
      done += length;
      offset += length;
    }
    return target;
  }

  @Override
  public void close() throws IOException {
    entries.close();
  }
}
