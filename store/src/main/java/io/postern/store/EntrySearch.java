package io.postern.store;

import static io.postern.store.Framing.WORD;

import io.postern.store.Segment.Boundary;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Finds entries by their content, where damage has broken the chain of lengths. */
final class EntrySearch {
  private static final int BLOCK_BYTES = 16 << 10;
  private static final int FRAMED_HEADER_BYTES = WORD + EntryFormat.HEADER_BYTES;

  /**
   * The boundary before an intact entry.
   *
   * @param startsRecord whether it is the first of a sync, and so known not to begin mid-record
   */
  record Found(Boundary boundary, boolean startsRecord) {}

  private EntrySearch() {}

  /** The first intact entry after a boundary. The reader's position is undefined afterwards. */
  static @Nullable Found after(Boundary from, Segment segment, EntryReader entries)
      throws IOException {
    byte[] bytes = new byte[BLOCK_BYTES + FRAMED_HEADER_BYTES];
    ByteBuffer block = EntryFormat.wrap(bytes);
    try (RandomAccessFile file = new RandomAccessFile(segment.file.toFile(), "r")) {
      for (long start = from.fileOffset() & -WORD; start < file.length(); start += BLOCK_BYTES) {
        int length = (int) Math.min(bytes.length, file.length() - start);
        file.seek(start);
        file.readFully(bytes, 0, length);
        for (int at = 0; at + FRAMED_HEADER_BYTES <= length; at += WORD) {
          int offset = block.getInt(at + WORD + EntryFormat.OFFSET);
          if (block.getLong(at + WORD + EntryFormat.STAMP) == segment.stamp
              && offset >= from.offset()) {
            Boundary boundary = new Boundary(offset, start + at);
            entries.moveTo(boundary);
            if (boundary.fileOffset() >= from.fileOffset() && entries.next()) {
              return new Found(boundary, block.getInt(at + WORD + EntryFormat.FORCED) == offset);
            }
          }
        }
      }
    }
    return null;
  }

  /** The journal's id, as a segment's opening entry has it. */
  static OptionalLong journalId(Segment segment) throws IOException {
    int openingBytes = EntryFormat.HEADER_BYTES + Integer.BYTES;
    byte[] bytes;
    try (InputStream in = Files.newInputStream(segment.file)) {
      bytes = in.readNBytes(BLOCK_BYTES);
    }
    ByteBuffer block = EntryFormat.wrap(bytes);
    for (int at = 0; at + openingBytes <= bytes.length; at += WORD) {
      if (block.getInt(at + EntryFormat.KIND) == EntryFormat.OPENING
          && block.getInt(at + EntryFormat.CHECKSUM)
              == EntryFormat.checksum(bytes, at, openingBytes)) {
        return OptionalLong.of(block.getLong(at + EntryFormat.STAMP) - segment.number);
      }
    }
    return OptionalLong.empty();
  }
}
