package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import java.util.TreeSet;

/**
 * A reader's position: the {@link OrderKey} of the last message that it passed in each lane. That
 * message may have gone since. {@link Cursors} moves it.
 */
final class Cursor {
  private static final int[] NO_SLOTS = Backlog.noSlots();
  private static final long[] NO_SEQUENCES = new long[Backlog.LANES];

  /** Whether it revisits a message that is inserted behind it. A browser's cursor does not. */
  final boolean revisits;

  /** The messages behind it that it has yet to look at again. */
  final TreeSet<OrderKey> toRevisit = new TreeSet<>();

  /** How many entries of the queue's revisit log it has read. */
  long logPosition;

  private int[] slots = NO_SLOTS;
  private long[] sequences = NO_SEQUENCES;

  Cursor(boolean revisits) {
    this.revisits = revisits;
  }

  boolean isAtStart() {
    return slots == NO_SLOTS;
  }

  /** The slot of the last message passed in a lane, or {@code NONE}. */
  int slot(int lane) {
    return slots[lane];
  }

  long sequence(int lane) {
    return sequences[lane];
  }

  boolean hasPassed(int lane, long sequence, int slot) {
    return slots[lane] != NONE
        && OrderKey.compare(sequence, slot, sequences[lane], slots[lane]) <= 0;
  }

  void moveTo(int lane, long sequence, int slot) {
    if (isAtStart()) {
      slots = NO_SLOTS.clone();
      sequences = NO_SEQUENCES.clone();
    }
    slots[lane] = slot;
    sequences[lane] = sequence;
  }

  void moveTo(Cursor other) {
    slots = other.isAtStart() ? NO_SLOTS : other.slots.clone();
    sequences = other.isAtStart() ? NO_SEQUENCES : other.sequences.clone();
  }

  void moveToStart() {
    slots = NO_SLOTS;
    sequences = NO_SEQUENCES;
  }
}
