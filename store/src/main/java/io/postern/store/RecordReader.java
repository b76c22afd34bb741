package io.postern.store;

import io.postern.store.Segment.Place;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Joins one segment's entries into records. One thread at a time owns it. */
final class RecordReader implements Closeable {
  private static final byte[] EMPTY = new byte[0];

  private final Segment segment;
  private final EntryReader entries;
  private final byte[] prefixBytes = new byte[Entry.RECORD_PREFIX_BYTES];
  private final ByteBuffer prefix = Entry.wrap(prefixBytes);
  private int offset;

  RecordReader(Segment segment) throws IOException {
    this.segment = segment;
    entries = new EntryReader(segment);
  }

  /** Hands over every record, and returns the position of the last, or 0. */
  long replay(Journal.Replay replay) throws IOException {
    long position = 0;
    for (int length = segment.end().offset(); offset < length; ) {
      position = Segment.position(segment.number, offset);
      readPrefix(length);
      replay.record(position, read(headBytes()), read(bodyBytes()));
    }
    return position;
  }

  byte[] bodyAt(int recordOffset) throws IOException {
    Place end = segment.end();
    entries.limitTo(end);
    offset = recordOffset;
    if (offset < entries.startOffset() || offset > entries.endOffset()) {
      Place landmark = segment.landmarkBefore(offset);
      if (offset < entries.startOffset() || landmark.offset() > entries.endOffset()) {
        entries.moveTo(landmark);
      }
    }
    readPrefix(end.offset());
    offset += headBytes();
    return read(bodyBytes());
  }

  private void readPrefix(int segmentLength) throws IOException {
    fill(prefixBytes);
    if ((headBytes() | bodyBytes()) < 0
        || (long) headBytes() + bodyBytes() > segmentLength - offset) {
      throw new DamagedJournalException(
          segment.file, "has no record at offset " + (offset - Entry.RECORD_PREFIX_BYTES));
    }
  }

  private int headBytes() {
    return prefix.getInt(0);
  }

  private int bodyBytes() {
    return prefix.getInt(Integer.BYTES);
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
