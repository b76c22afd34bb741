package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import io.postern.manager.state.Slots;
import java.util.function.IntConsumer;

/**
 * A first-in, first-out list of messages that are in no lane. Each one's first link is the next.
 */
final class SlotChain {
  private final Slots slots;
  private int first = NONE;
  private int last = NONE;

  /** The message before the one that {@link #remove} last found, where the next search begins. */
  private int hint = NONE;

  SlotChain(Slots slots) {
    this.slots = slots;
  }

  boolean isEmpty() {
    return first == NONE;
  }

  int first() {
    return first;
  }

  void add(int slot) {
    slots.firstLink(slot, NONE);
    if (isEmpty()) {
      first = slot;
    } else {
      slots.firstLink(last, slot);
    }
    last = slot;
  }

  /** A step of a long job: removes the first message and gives it, unless there is none. */
  boolean takeFirst(IntConsumer holder) {
    if (isEmpty()) {
      return false;
    }
    holder.accept(removeFirst());
    return true;
  }

  int removeFirst() {
    int slot = first;
    first = slots.firstLink(slot);
    hint = hint == slot ? NONE : hint;
    return slot;
  }

  /**
   * Removes a message from anywhere, and says whether it was there. That is quick for messages that
   * are removed in the order of the list.
   */
  boolean remove(int slot) {
    if (slot == first) {
      removeFirst();
      return true;
    }
    int before = before(slot, hint);
    before = before != NONE ? before : before(slot, first);
    if (before != NONE) {
      slots.firstLink(before, slots.firstLink(slot));
      last = last == slot ? before : last;
      hint = before;
    }
    return before != NONE;
  }

  private int before(int slot, int from) {
    int at = from;
    while (at != NONE && slots.firstLink(at) != slot) {
      at = slots.firstLink(at);
    }
    return at;
  }
}
