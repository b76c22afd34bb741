package io.postern.manager.session;

import static io.postern.manager.state.QueuedMessages.NONE;

import java.util.Arrays;
import java.util.function.IntConsumer;

/**
 * The slots of one consumer's unsettled deliveries, in the order of their tags. One that is settled
 * out of order leaves a gap until the arrays are next packed. So memory follows the number that are
 * unsettled, however long the oldest stays, and a settlement takes amortised logarithmic time.
 *
 * <p>Owned by the core's thread.
 */
final class UnsettledDeliveries {
  /** A consumer is charged for arrays of this length. Longer ones shrink as they empty. */
  private static final int KEPT_ENTRIES = 64;

  private long[] tags = new long[4];
  private int[] slots = new int[4];
  private int start;
  private int end;
  private int size;

  int size() {
    return size;
  }

  /** Adds a delivery whose tag is higher than all before. */
  void add(long tag, int slot) {
    if (end == tags.length) {
      pack(size > tags.length / 2 ? 2 * tags.length : tags.length);
    }
    tags[end] = tag;
    slots[end++] = slot;
    size++;
  }

  /** The slot of a delivery, or NONE if that is not unsettled. */
  int slotOf(long tag) {
    int index = Arrays.binarySearch(tags, start, end, tag);
    return index < 0 ? NONE : slots[index];
  }

  /** Removes one delivery, and returns what {@link #slotOf} did. */
  int remove(long tag) {
    int index = Arrays.binarySearch(tags, start, end, tag);
    int slot = index < 0 ? NONE : take(index);
    shrink();
    return slot;
  }

  /** Removes the deliveries up to a tag, and gives their slots in order. */
  void removeUpTo(long tag, IntConsumer holder) {
    while (start < end && tags[start] <= tag) {
      int slot = take(start++);
      if (slot != NONE) {
        holder.accept(slot);
      }
    }
    shrink();
  }

  private int take(int index) {
    int slot = slots[index];
    slots[index] = NONE;
    size -= slot == NONE ? 0 : 1;
    return slot;
  }

  private void shrink() {
    if (tags.length > KEPT_ENTRIES && size < tags.length / 4) {
      pack(Math.max(KEPT_ENTRIES, 2 * size));
    }
  }

  private void pack(int capacity) {
    long[] newTags = capacity == tags.length ? tags : new long[capacity];
    int[] newSlots = capacity == tags.length ? slots : new int[capacity];
    int packed = 0;
    for (int index = start; index < end; index++) {
      if (slots[index] != NONE) {
        newTags[packed] = tags[index];
        newSlots[packed++] = slots[index];
      }
    }
    tags = newTags;
    slots = newSlots;
    start = 0;
    end = packed;
  }
}
