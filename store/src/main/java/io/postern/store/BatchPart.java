package io.postern.store;

import io.postern.store.JournalWriter.Appended;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * One Raft entry: a write batch, or a part of a long one. docs/storage.md has its format.
 *
 * @param first whether it begins a batch, which drops the parts of any unfinished one
 * @param last whether it ends a batch, which is then applied
 * @param records adjacent, and in one segment
 * @param openSegment the segment that is open after the batch
 * @param oldestSegment the oldest segment that is kept after the batch
 */
record BatchPart(
    boolean first, boolean last, List<Appended> records, int openSegment, int oldestSegment) {
  private static final byte VERSION = 1;
  private static final int FIRST = 1;
  private static final int LAST = 2;
  private static final int HEADER_BYTES = 18;

  byte[] encode() {
    int bytes = HEADER_BYTES;
    for (Appended record : records) {
      bytes += record.bytes();
    }
    byte[] entry = new byte[bytes];
    ByteBuffer out = EntryFormat.wrap(entry);
    out.put(VERSION).put((byte) ((first ? FIRST : 0) | (last ? LAST : 0)));
    out.putInt(openSegment).putInt(oldestSegment);
    out.putLong(records.isEmpty() ? 0 : records.get(0).position());
    for (Appended record : records) {
      out.putInt(record.head().length).putInt(record.length());
      out.put(record.head()).put(record.body(), record.from(), record.length());
    }
    return entry;
  }

  /** The bodies are ranges of the entry's array. */
  static BatchPart decode(ByteBuffer entry) throws IOException {
    ByteBuffer in = entry.slice().order(ByteOrder.LITTLE_ENDIAN);
    if (in.remaining() < HEADER_BYTES || in.get() != VERSION) {
      throw new IOException(
          "The leader wrote an entry that this release cannot read. Upgrade this replica.");
    }
    int flags = in.get();
    int openSegment = in.getInt();
    int oldestSegment = in.getInt();
    List<Appended> records = new ArrayList<>();
    for (long position = in.getLong(); in.hasRemaining(); ) {
      boolean hasLengths = in.remaining() >= EntryFormat.RECORD_PREFIX_BYTES;
      int headBytes = hasLengths ? in.getInt() : -1;
      int bodyBytes = hasLengths ? in.getInt() : -1;
      if ((headBytes | bodyBytes) < 0 || (long) headBytes + bodyBytes > in.remaining()) {
        throw new IOException("A Raft entry has no whole record at position " + position + ".");
      }
      byte[] head = new byte[headBytes];
      in.get(head);
      Appended record =
          new Appended(position, head, in.array(), in.arrayOffset() + in.position(), bodyBytes);
      records.add(record);
      in.position(in.position() + bodyBytes);
      position += record.bytes();
    }
    return new BatchPart(
        (flags & FIRST) != 0, (flags & LAST) != 0, records, openSegment, oldestSegment);
  }
}
