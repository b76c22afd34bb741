package io.postern.manager.queue;

import io.postern.manager.state.Slots;

/**
 * A message's position in delivery order: by lane, highest first, and then by sequence number. The
 * slot breaks ties, because salvage can leave the copies of one publication on one queue.
 */
record OrderKey(int lane, long sequence, int slot) implements Comparable<OrderKey> {
  static OrderKey of(Slots slots, int slot) {
    return new OrderKey(slots.lane(slot), slots.sequence(slot), slot);
  }

  /** Compares two keys in one lane. */
  static int compare(long sequence, int slot, long otherSequence, int otherSlot) {
    return sequence != otherSequence
        ? Long.compare(sequence, otherSequence)
        : Integer.compare(slot, otherSlot);
  }

  @Override
  public int compareTo(OrderKey other) {
    return lane != other.lane
        ? Integer.compare(other.lane, lane)
        : compare(sequence, slot, other.sequence, other.slot);
  }
}
