package io.postern.manager.state;

import io.postern.transport.message.Envelope;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a run of slots. A column that most messages leave at zero is made on first need,
 * so a plain queued message takes 38 bytes.
 */
final class SlotChunk {
  static final int SHIFT = 12;
  static final int SIZE = 1 << SHIFT;

  private static final int PLAIN_SLOT_BYTES = 38;

  final BitSet taken = new BitSet(SIZE);
  final long[] sequence = new long[SIZE];
  final long[] position = new long[SIZE];
  final int[] queue = new int[SIZE];
  final int[] next = new int[SIZE];
  final int[] previous = new int[SIZE];
  final int[] size = new int[SIZE];
  final int[] idHash = new int[SIZE];
  final char[] bits = new char[SIZE];
  final Sparse correlationHash = new Sparse();
  final Sparse backouts = new Sparse();
  final Sparse expiration = new Sparse();
  final Sparse due = new Sparse();
  @Nullable Envelope @Nullable [] bodies;
  int bodyCount;
  int count;

  /** The heap that its columns take. */
  int bytes() {
    int sparse = correlationHash.bytes() + backouts.bytes() + expiration.bytes() + due.bytes();
    return SIZE * (PLAIN_SLOT_BYTES + (bodies == null ? 0 : Integer.BYTES)) + sparse;
  }

  /** A column of numbers that takes no room while all of them are zero. */
  static final class Sparse {
    private long @Nullable [] values;

    int bytes() {
      return values == null ? 0 : SIZE * Long.BYTES;
    }

    long get(int index) {
      return values == null ? 0 : values[index];
    }

    void set(int index, long value) {
      if (values == null) {
        if (value == 0) {
          return;
        }
        values = new long[SIZE];
      }
      values[index] = value;
    }
  }
}
