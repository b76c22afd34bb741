package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import io.postern.manager.state.Slots;

/** A first-in, first-out list of messages that are in no lane. It uses their own forward links. */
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

  void add(int slot) {
    slots.next(slot, NONE);
    if (isEmpty()) {
      first = slot;
    } else {
      slots.next(last, slot);
    }
    last = slot;
  }

  int removeFirst() {
    int slot = first;
    first = slots.next(slot);
    return slot;
  }
}
