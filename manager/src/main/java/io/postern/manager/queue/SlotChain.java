package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import io.postern.manager.state.Slots;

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

  int removeFirst() {
    int slot = first;
    first = slots.firstLink(slot);
    return slot;
  }
}
