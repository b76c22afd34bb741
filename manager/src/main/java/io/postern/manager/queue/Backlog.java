package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import io.postern.manager.queue.MessageFilter.IndexedId;
import io.postern.manager.state.Slots;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Descriptor;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The waiting messages of one queue. Each priority has a <i>lane</i>: a doubly linked list of slots
 * in sequence order. No operation visits every reader or every message.
 *
 * <p>Owned by the core's thread.
 */
final class Backlog {
  static final int LANES = Descriptor.MAX_PRIORITY + 1;

  final Cursors cursors;

  private final Slots slots;
  private final MemoryBudget budget;
  private final SparseIndex sparseIndex;
  private final int[] heads = noSlots();
  private final int[] tails = noSlots();

  /** Where each lane last changed, which is most likely where the next search ends. */
  private final int[] hints = noSlots();

  /** By the ordinal of the id that each indexes. */
  private final @Nullable IdIndex[] indexes = new IdIndex[IndexedId.values().length];

  private int busyLanes;
  private int size;

  Backlog(Slots slots, MemoryBudget budget) {
    this.slots = slots;
    this.budget = budget;
    sparseIndex = new SparseIndex(slots, budget.account(MemoryUse.STORED));
    cursors = new Cursors(this, slots, budget);
  }

  static int[] noSlots() {
    int[] lanes = new int[LANES];
    Arrays.fill(lanes, NONE);
    return lanes;
  }

  int size() {
    return size;
  }

  /** The message behind a waiting one in its lane, or {@link Slots#NONE}. */
  int next(int slot) {
    return slots.firstLink(slot);
  }

  void setNext(int slot, int next) {
    slots.firstLink(slot, next);
  }

  private int previous(int slot) {
    return slots.secondLink(slot);
  }

  private void setPrevious(int slot, int previous) {
    slots.secondLink(slot, previous);
  }

  /** Inserts a message in sequence order, which for a new one is at the tail of its lane. */
  void insert(int slot, int lane) {
    link(slot, lane, lastUpTo(lane, slots.sequence(slot), slot));
    cursors.revisit(slot);
  }

  /** The last message of a lane at or before an {@link OrderKey}, or {@link Slots#NONE}. */
  private int lastUpTo(int lane, long sequence, int slot) {
    if (tails[lane] == NONE || !isAfter(tails[lane], sequence, slot)) {
      return tails[lane];
    }
    if (isAfter(heads[lane], sequence, slot)) {
      return NONE;
    }
    int hint = hints[lane];
    int found = hint != NONE && !isAfter(hint, sequence, slot) ? hint : heads[lane];
    if (!isAfter(next(found), sequence, slot)) {
      int sampled = sparseIndex.floor(new OrderKey(lane, sequence, slot));
      if (sampled != NONE && isAfter(sampled, slots.sequence(found), found)) {
        found = sampled;
      }
      while (!isAfter(next(found), sequence, slot)) {
        found = next(found);
      }
    }
    return found;
  }

  private boolean isAfter(int waiting, long sequence, int slot) {
    return OrderKey.compare(slots.sequence(waiting), waiting, sequence, slot) > 0;
  }

  /** Whether the message with this {@link OrderKey} is still waiting. */
  boolean isWaiting(int lane, long sequence, int slot) {
    return slots.isWaiting(slot) && slots.sequence(slot) == sequence && slots.lane(slot) == lane;
  }

  /** The first message of a lane after an {@link OrderKey}, whose own message may have gone. */
  int firstAfter(int lane, long sequence, int slot) {
    int before = isWaiting(lane, sequence, slot) ? slot : lastUpTo(lane, sequence, slot);
    return before == NONE ? heads[lane] : next(before);
  }

  /** Adds a message in any order, during recovery. {@link #sort} must follow. */
  void addUnsorted(int slot, int lane) {
    link(slot, lane, tails[lane]);
  }

  void sort() {
    for (int lane = 0; lane < LANES; lane++) {
      int before = NONE;
      for (int slot = new LaneSort(this, slots).sort(heads[lane]);
          slot != NONE;
          slot = next(slot)) {
        join(lane, before, slot);
        before = slot;
      }
      tails[lane] = before;
    }
  }

  private void link(int slot, int lane, int before) {
    int after = before == NONE ? heads[lane] : next(before);
    slots.markLinked(slot, lane);
    join(lane, before, slot);
    join(lane, slot, after);
    busyLanes |= 1 << lane;
    size++;
    if (after != NONE) {
      hints[lane] = slot;
    }
    sparseIndex.add(slot);
    for (IdIndex index : indexes) {
      if (index != null) {
        index.add(slot);
      }
    }
  }

  void unlink(int slot) {
    int lane = slots.lane(slot);
    int before = previous(slot);
    join(lane, before, next(slot));
    slots.markUnlinked(slot);
    if (heads[lane] == NONE) {
      busyLanes &= ~(1 << lane);
    }
    size--;
    hints[lane] = before;
    sparseIndex.remove(slot);
    for (int id = 0; id < indexes.length; id++) {
      IdIndex index = indexes[id];
      if (index != null && size > 0) {
        index.remove(slot);
      } else if (index != null) {
        // Its tables never shrink, and cost nothing to build again once the queue is empty.
        index.discard();
        indexes[id] = null;
      }
    }
    if (size == 0) {
      cursors.rewindAll();
    }
  }

  private void join(int lane, int before, int after) {
    if (before == NONE) {
      heads[lane] = after;
    } else {
      setNext(before, after);
    }
    if (after == NONE) {
      tails[lane] = before;
    } else {
      setPrevious(after, before);
    }
  }

  /** The highest lane below this one that has a message, or -1. */
  int busyLaneBelow(int lane) {
    return Integer.SIZE - 1 - Integer.numberOfLeadingZeros(busyLanes & ((1 << lane) - 1));
  }

  int head(int lane) {
    return heads[lane];
  }

  int tail(int lane) {
    return tails[lane];
  }

  /** The most urgent message, or {@link Slots#NONE}. */
  int first() {
    return busyLanes == 0 ? NONE : heads[busyLaneBelow(LANES)];
  }

  /** The waiting message with the lowest sequence number, or {@link Slots#NONE}. */
  int oldest() {
    int oldest = NONE;
    for (int head : heads) {
      if (head != NONE && (oldest == NONE || slots.sequence(head) < slots.sequence(oldest))) {
        oldest = head;
      }
    }
    return oldest;
  }

  /**
   * An index is created when it is first asked for, so most queues never pay for one. The backlog
   * must not be empty.
   */
  @SuppressWarnings("EnumOrdinal") // An EnumMap would allocate an iterator for each message.
  IdIndex index(IndexedId id) {
    IdIndex index = indexes[id.ordinal()];
    if (index == null || isWorthRetrying(index)) {
      IntUnaryOperator hashOf = id == IndexedId.MESSAGE ? slots::idHash : slots::correlationHash;
      index = new IdIndex(slots, hashOf, cursors, budget.account(MemoryUse.INDEXES));
      indexes[id.ordinal()] = index;
    }
    return index;
  }

  private boolean isWorthRetrying(IdIndex index) {
    return index.isDiscarded()
        && budget.roomBytes(MemoryUse.INDEXES) >= (long) size * IdIndex.MAX_BYTES_PER_MESSAGE;
  }
}
