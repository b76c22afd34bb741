package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import io.postern.manager.state.Slots;
import org.jspecify.annotations.Nullable;

/** The last message of each lane that a reader has looked at and left. */
final class Cursor {
  private final boolean revisits;
  private int @Nullable [] passed;

  /** For a browser, the furthest message of each lane that it has passed, linked or not. */
  private int @Nullable [] furthest;

  private final long[] furthestSequence;

  /**
   * A cursor at the start.
   *
   * @param revisits whether it looks again at a message that returns. A browser's does not.
   */
  Cursor(boolean revisits) {
    this.revisits = revisits;
    furthestSequence = new long[revisits ? 0 : Backlog.LANES];
  }

  int passed(int lane) {
    return passed == null ? NONE : passed[lane];
  }

  /** Whether a browser has been beyond this message, which has since come back in front of it. */
  boolean hasBeenBeyond(int lane, int slot, Slots slots) {
    if (furthest == null || furthest[lane] == NONE) {
      return false;
    }
    long sequence = slots.sequence(slot);
    // Salvage can leave the copies of one publication, and so of one number, on one queue.
    return sequence < furthestSequence[lane]
        || (sequence == furthestSequence[lane] && slot == furthest[lane]);
  }

  /** Moves on, and says whether this leaves the start. */
  boolean pass(int lane, int slot, long sequence) {
    boolean atStart = passed == null;
    if (passed == null) {
      passed = Backlog.noSlots();
      furthest = revisits ? null : Backlog.noSlots();
    }
    passed[lane] = slot;
    if (furthest != null && (furthest[lane] == NONE || sequence >= furthestSequence[lane])) {
      furthest[lane] = slot;
      furthestSequence[lane] = sequence;
    }
    return atStart;
  }

  /** Goes back to the start, and says whether it had left it. */
  boolean rewind() {
    boolean moved = passed != null;
    passed = null;
    furthest = null;
    return moved;
  }

  void inserted(int lane, int before, long sequence, Slots slots) {
    if (revisits
        && passed != null
        && passed[lane] != NONE
        && slots.sequence(passed[lane]) > sequence) {
      passed[lane] = before;
    }
  }

  void unlinked(int lane, int slot, int before) {
    if (passed != null && passed[lane] == slot) {
      passed[lane] = before;
    }
  }
}
