package io.postern.store;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a {@link BatchPart} that is too long for one Raft entry into several, and joins them again.
 * Only a single long record needs that, such as a prepared branch of a million messages.
 *
 * <p>The thread that applies entries owns an instance.
 */
final class EntrySlices {
  static final int MAX_ENTRY_BYTES = 2 << 20;

  /** In place of a part's version, and followed by one of the three below. */
  private static final byte SLICE = 0;

  private static final byte FIRST = 1;
  private static final byte MIDDLE = 2;
  private static final byte LAST = 3;
  private static final int HEADER_BYTES = 2;

  private @Nullable ByteArrayOutputStream joined;

  static void cut(byte[] part, Consumer<byte[]> entries) {
    if (part.length <= MAX_ENTRY_BYTES) {
      entries.accept(part);
      return;
    }
    for (int from = 0; from < part.length; ) {
      int length = Math.min(MAX_ENTRY_BYTES - HEADER_BYTES, part.length - from);
      byte place = from + length == part.length ? LAST : MIDDLE;
      ByteBuffer slice = ByteBuffer.allocate(HEADER_BYTES + length);
      entries.accept(
          slice.put(SLICE).put(from == 0 ? FIRST : place).put(part, from, length).array());
      from += length;
    }
  }

  /**
   * Gives a whole part, or null if more is to come. Slices that a deposed leader left are dropped.
   */
  @Nullable ByteBuffer join(ByteBuffer entry) {
    int start = entry.position();
    if (entry.remaining() < HEADER_BYTES || entry.get(start) != SLICE) {
      joined = null;
      return entry;
    }
    byte place = entry.get(start + 1);
    ByteArrayOutputStream bytes =
        place == FIRST || joined == null ? new ByteArrayOutputStream() : joined;
    bytes.write(
        entry.array(),
        entry.arrayOffset() + start + HEADER_BYTES,
        entry.remaining() - HEADER_BYTES);
    joined = place == LAST ? null : bytes;
    return place == LAST ? ByteBuffer.wrap(bytes.toByteArray()) : null;
  }
}
