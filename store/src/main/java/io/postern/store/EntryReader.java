package io.postern.store;

import static io.postern.store.Framing.WORD;
import static io.postern.store.Framing.align;

import io.postern.store.Segment.Boundary;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;

/**
 * Walks and checks the entries in one segment's file. One thread at a time owns it.
 *
 * <p>It follows Chronicle's framing itself: a tailer trusts the lengths it meets, stalls on a blank
 * header and turns a read error into a crash. It uses no channel, which an interrupt would close.
 */
final class EntryReader implements Closeable {
  private static final int MAX_BYTES = EntryFormat.HEADER_BYTES + EntryFormat.MAX_PAYLOAD_BYTES;

  private final Segment segment;
  private final RandomAccessFile file;
  private final byte[] bytes = new byte[2 * (WORD + MAX_BYTES)];
  private final ByteBuffer window = EntryFormat.wrap(bytes).limit(0);
  private long windowOffset;
  private long fileLimit;

  private long fileOffset;
  private int offset;
  private int entryIndex;
  private int payloadBytes;

  EntryReader(Segment segment) throws IOException {
    if (!Files.isRegularFile(segment.file)) {
      throw new DamagedJournalException(segment.file, "is missing");
    }
    this.segment = segment;
    file = new RandomAccessFile(segment.file.toFile(), "r");
    fileLimit = file.length();
  }

  /** Keeps bytes that may still be changing out of the window. */
  void limitTo(Boundary end) {
    fileLimit = end.fileOffset();
  }

  void moveTo(Boundary boundary) {
    fileOffset = boundary.fileOffset();
    offset = boundary.offset();
    payloadBytes = 0;
  }

  /** The boundary after the current entry. */
  Boundary boundary() {
    return new Boundary(offset, fileOffset);
  }

  /** Moves to the next entry, if it is whole and in sequence. */
  boolean next() throws IOException {
    payloadBytes = 0;
    long at = align(fileOffset);
    while (load(at, WORD) && Framing.isMetadata(word(at))) {
      at = Framing.afterMetadata(at, word(at));
    }
    if (!isEntry(at) || field(EntryFormat.OFFSET) != offset) {
      return false;
    }
    fileOffset = at + WORD + word(at);
    if (kind() != EntryFormat.OPENING) {
      payloadBytes = word(at) - EntryFormat.HEADER_BYTES;
      offset += payloadBytes;
    }
    return true;
  }

  /** Moves to a segment's opening entry, and returns the previous segment's valid length. */
  int open() throws IOException {
    if (!next() || kind() != EntryFormat.OPENING) {
      throw damage();
    }
    return previousLength();
  }

  /**
   * Whether a later entry shows that the unreadable bytes had been synced, and so are damage and
   * not a torn tail.
   */
  boolean stoppedInForcedData() throws IOException {
    for (long at = align(fileOffset); at < fileLimit; at += WORD) {
      if (isEntry(at) && forcedOffset() > offset) {
        return true;
      }
    }
    return false;
  }

  int kind() {
    return field(EntryFormat.KIND);
  }

  /** The record bytes that were on disk before the current entry was written. */
  int forcedOffset() {
    return field(EntryFormat.FORCED);
  }

  /** The previous segment's valid length. The current entry must be an opening one. */
  int previousLength() {
    return field(EntryFormat.HEADER_BYTES);
  }

  /** The offset of the current entry's first record byte. */
  int startOffset() {
    return offset - payloadBytes;
  }

  int endOffset() {
    return offset;
  }

  /** Copies record bytes that lie in the current entry. */
  void copy(int fromOffset, byte[] target, int index, int length) {
    System.arraycopy(bytes, indexOf(fromOffset), target, index, length);
  }

  /** Record bytes that lie in the current entry, valid until the next move. */
  ByteBuffer view(int fromOffset, int length) {
    return ByteBuffer.wrap(bytes, indexOf(fromOffset), length);
  }

  private int indexOf(int recordOffset) {
    return entryIndex + EntryFormat.HEADER_BYTES + recordOffset - startOffset();
  }

  DamagedJournalException damage() {
    return new DamagedJournalException(
        segment.file, "has a bad checksum, a hole or an early end after byte " + fileOffset);
  }

  private boolean isEntry(long at) throws IOException {
    if (!load(at, WORD + EntryFormat.HEADER_BYTES)) {
      return false;
    }
    int length = word(at);
    if (length < EntryFormat.HEADER_BYTES
        || length > MAX_BYTES
        || window.getLong(index(at) + WORD + EntryFormat.STAMP) != segment.stamp
        || !load(at, WORD + length)) {
      return false;
    }
    entryIndex = index(at) + WORD;
    return field(EntryFormat.CHECKSUM) == EntryFormat.checksum(bytes, entryIndex, length);
  }

  /** Brings a range into the window, unless the file ends first. */
  private boolean load(long at, int length) throws IOException {
    if (at < windowOffset || at + length > windowOffset + window.limit()) {
      int kept = 0;
      if (at >= windowOffset && at < windowOffset + window.limit()) {
        kept = window.position(index(at)).compact().position();
      }
      windowOffset = at;
      window.position(0).limit(kept);
      fill((int) Math.max(0, Math.min(window.capacity(), fileLimit - at)));
    }
    return at + length <= windowOffset + window.limit();
  }

  private void fill(int wanted) throws IOException {
    while (window.limit() < wanted) {
      file.seek(windowOffset + window.limit());
      int count = file.read(bytes, window.limit(), wanted - window.limit());
      if (count < 0) {
        return;
      }
      window.limit(window.limit() + count);
    }
  }

  private int field(int field) {
    return window.getInt(entryIndex + field);
  }

  private int word(long at) {
    return window.getInt(index(at));
  }

  private int index(long at) {
    return (int) (at - windowOffset);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
