package io.postern.manager.state;

import io.postern.transport.message.Envelope;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a run of slots. Most messages leave four of them at zero, so a plain one takes 38
 * bytes until its chunk is packed.
 */
final class SlotChunk {
  static final int SHIFT = 12;
  static final int SIZE = 1 << SHIFT;
  private static final int PLAIN_SLOT_BYTES = 38;

  final BitSet taken = new BitSet(SIZE);
  final Column sequence = new Column(Long.SIZE);
  final Column position = new Column(Long.SIZE);
  final Column queue = new Column(Integer.SIZE);
  final Column next = new Column(Integer.SIZE);
  final Column previous = new Column(Integer.SIZE);
  final Column size = new Column(Integer.SIZE);
  final Column idHash = new Column(Integer.SIZE);
  final Column bits = new Column(Character.SIZE);
  final Column correlationHash = new Column(Integer.SIZE);
  final Column backouts = new Column(Integer.SIZE);
  final Column expiration = new Column(Long.SIZE);
  final Column due = new Column(Long.SIZE);

  private final List<Column> plain =
      List.of(sequence, position, queue, next, previous, size, idHash, bits);
  private final List<Column> rare = List.of(correlationHash, backouts, expiration, due);

  @Nullable Envelope @Nullable [] bodies;
  int bodyCount;
  int count;

  /** How many more messages must pass through it to pay for packing it. */
  int untilPacked = SIZE;

  /** The most heap that it can come to, since any change may unpack a column. */
  int bytes() {
    int bytes = SIZE * (PLAIN_SLOT_BYTES + (bodies == null ? 0 : Integer.BYTES));
    for (Column column : rare) {
      bytes += column.unpackedBytes();
    }
    return bytes;
  }

  void pack() {
    plain.forEach(Column::pack);
    rare.forEach(Column::pack);
  }
}
