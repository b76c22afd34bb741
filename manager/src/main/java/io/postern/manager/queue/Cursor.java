package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import io.postern.manager.state.Slots;
import org.jspecify.annotations.Nullable;

/** The last message of each lane that a reader has looked at and left. */
final class Cursor {
  private final boolean revisits;
  private int @Nullable [] passed;

  /**
   * A cursor at the start.
   *
   * @param revisits whether it goes back for a message that returns behind it. A browser's does
   *     not, or it would show some messages twice.
   */
  Cursor(boolean revisits) {
    this.revisits = revisits;
  }

  int passed(int lane) {
    return passed == null ? NONE : passed[lane];
  }

  /** Moves on, and says whether this leaves the start. */
  boolean pass(int lane, int slot) {
    boolean atStart = passed == null;
    if (passed == null) {
      passed = Backlog.noSlots();
    }
    passed[lane] = slot;
    return atStart;
  }

  /** Goes back to the start, and says whether it had left it. */
  boolean rewind() {
    boolean moved = passed != null;
    passed = null;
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
