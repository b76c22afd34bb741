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
    return slot;
  }
}
