package io.postern.manager.state;

import io.postern.transport.message.Envelope;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** The columns of a run of slots. Those that most messages leave at zero are made on first use. */
final class SlotChunk {
  static final int SHIFT = 12;
  static final int SIZE = 1 << SHIFT;

  final BitSet taken = new BitSet(SIZE);
  final long[] sequence = new long[SIZE];
  final long[] position = new long[SIZE];
  final int[] queue = new int[SIZE];
  final int[] firstLink = new int[SIZE];
  final int[] secondLink = new int[SIZE];
  final int[] size = new int[SIZE];
  final int[] idHash = new int[SIZE];
  final char[] bits = new char[SIZE];
  int @Nullable [] backouts;
  int @Nullable [] correlationHash;
  long @Nullable [] expiration;
  long @Nullable [] deliveryTime;

  @Nullable Envelope @Nullable [] bodies;
  int bodyCount;
  int count;

  /**
   * Bounds on its sequence numbers, and a bit for each priority. They may be wider than need be.
   */
  long lowestSequence = Long.MAX_VALUE;

  long highestSequence;
  int priorities;

  void widenBounds(long rowSequence, int priority) {
    lowestSequence = Math.min(lowestSequence, rowSequence);
    highestSequence = Math.max(highestSequence, rowSequence);
    priorities |= 1 << priority;
  }

  void clearBounds() {
    lowestSequence = Long.MAX_VALUE;
    highestSequence = 0;
    priorities = 0;
  }

  /** Its heap. The backout counts are always included, because a rollback cannot be refused. */
  int bytes() {
    return SIZE
        * (Slots.PLAIN_BYTES
            + (correlationHash == null ? 0 : Integer.BYTES)
            + (expiration == null ? 0 : Long.BYTES)
            + (deliveryTime == null ? 0 : Long.BYTES));
  }

  /** Sets a value of a column that may not exist yet, and returns the column. */
  static int @Nullable [] with(int @Nullable [] column, int index, int value) {
    int[] made = column == null && value != 0 ? new int[SIZE] : column;
    if (made != null) {
      made[index] = value;
    }
    return made;
  }

  static long @Nullable [] with(long @Nullable [] column, int index, long value) {
    long[] made = column == null && value != 0 ? new long[SIZE] : column;
    if (made != null) {
      made[index] = value;
    }
    return made;
  }
}
