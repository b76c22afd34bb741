package io.postern.store;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/**
 * The layout of one Chronicle entry, little-endian. The payloads of a segment's entries, joined,
 * are its records; a record may be cut anywhere. See docs/storage.md.
 */
final class EntryFormat {
  /** CRC32C of everything after it. */
  static final int CHECKSUM = 0;

  /** {@link Segment#stamp}, so that no message body or stray file passes for an entry. */
  static final int STAMP = 4;

  /** The record bytes in the segment before this entry. It serves as the sequence number. */
  static final int OFFSET = 12;

  /** The record bytes of the segment that were on disk before this entry was written. */
  static final int FORCED = 16;

  static final int KIND = 20;
  static final int HEADER_BYTES = 24;
  static final int MAX_PAYLOAD_BYTES = 64 << 10;

  /** A segment's first entry. Its payload is the valid length of the segment before. */
  static final int OPENING = 1;

  /** Records that are valid only once a {@link #BATCH_END} follows. */
  static final int PART = 2;

  /** Records that end a write batch, which makes it and all earlier ones valid. */
  static final int BATCH_END = 3;

  /** No records. It follows a sync, so that earlier damage is not mistaken for a torn tail. */
  static final int SYNC_MARKER = 4;

  /** A record starts with the lengths of its head and of its body. */
  static final int RECORD_PREFIX_BYTES = 2 * Integer.BYTES;

  private EntryFormat() {}

  static ByteBuffer wrap(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  static int checksum(byte[] bytes, int start, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, start + STAMP, length - STAMP);
    return (int) crc.getValue();
  }
}
