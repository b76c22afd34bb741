package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import io.postern.manager.state.Slots;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.Use;
import io.postern.transport.message.Descriptor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The messages of one queue that wait for a reader: a linked lane for each priority, each in the
 * order of sequence numbers.
 *
 * <p>Owned by the core's thread.
 */
final class Backlog {
  static final int LANES = Descriptor.MAX_PRIORITY + 1;

  private final Slots slots;
  private final int[] heads = noSlots();
  private final int[] tails = noSlots();

  /** Only the cursors that have passed something, so that plain consumers cost nothing here. */
  private final List<Cursor> cursors = new ArrayList<>();

  private @Nullable IdIndex byMessageId;
  private @Nullable IdIndex byCorrelationId;
  private int busyLanes;
  private int size;

  /** Messages come back in runs, so the next one to come back most likely belongs after this. */
  private int lastInserted = NONE;

  Backlog(Slots slots) {
    this.slots = slots;
  }

  static int[] noSlots() {
    int[] lanes = new int[LANES];
    Arrays.fill(lanes, NONE);
    return lanes;
  }

  int size() {
    return size;
  }

  /** Puts a message in its place, which for a new one is the back of its lane. */
  void insert(int slot, int lane) {
    long sequence = slots.sequence(slot);
    int before = tails[lane];
    if (before != NONE && slots.sequence(before) > sequence) {
      before = lastBefore(sequence, lane);
      lastInserted = slot;
      for (Cursor cursor : cursors) {
        cursor.inserted(lane, before, sequence, slots);
      }
    }
    link(slot, lane, before);
  }

  /** Searches from both ends at once. The lane's last message is known to come later. */
  private int lastBefore(long sequence, int lane) {
    boolean hinted =
        lastInserted != NONE
            && slots.lane(lastInserted) == lane
            && slots.sequence(lastInserted) < sequence;
    int forwards = hinted ? lastInserted : heads[lane];
    int backwards = tails[lane];
    while (slots.sequence(forwards) < sequence) {
      if (slots.sequence(backwards) < sequence) {
        return backwards;
      }
      forwards = slots.next(forwards);
      backwards = slots.previous(backwards);
    }
    return slots.previous(forwards);
  }

  /** Adds a message in any order, during recovery. {@link #sort} must follow. */
  void gather(int slot, int lane) {
    link(slot, lane, tails[lane]);
  }

  void sort() {
    for (int lane = 0; lane < LANES; lane++) {
      int before = NONE;
      for (int slot = LaneSort.sort(slots, heads[lane]); slot != NONE; slot = slots.next(slot)) {
        join(lane, before, slot);
        before = slot;
      }
      tails[lane] = before;
    }
  }

  private void link(int slot, int lane, int before) {
    int after = before == NONE ? heads[lane] : slots.next(before);
    slots.markLinked(slot, lane);
    join(lane, before, slot);
    join(lane, slot, after);
    busyLanes |= 1 << lane;
    size++;
    if (byMessageId != null) {
      byMessageId.add(slot);
    }
    if (byCorrelationId != null) {
      byCorrelationId.add(slot);
    }
  }

  void unlink(int slot) {
    int lane = slots.lane(slot);
    int before = slots.previous(slot);
    join(lane, before, slots.next(slot));
    slots.markUnlinked(slot);
    if (heads[lane] == NONE) {
      busyLanes &= ~(1 << lane);
    }
    size--;
    if (lastInserted == slot) {
      lastInserted = NONE;
    }
    for (int i = 0; i < cursors.size(); i++) {
      cursors.get(i).unlinked(lane, slot, before);
    }
    if (byMessageId != null) {
      byMessageId.remove(slot);
    }
    if (byCorrelationId != null) {
      byCorrelationId.remove(slot);
    }
    if (size == 0) {
      // Their tables never shrink, and cost nothing to build again now.
      byMessageId = null;
      byCorrelationId = null;
    }
  }

  private void join(int lane, int before, int after) {
    if (before == NONE) {
      heads[lane] = after;
    } else {
      slots.next(before, after);
    }
    if (after == NONE) {
      tails[lane] = before;
    } else {
      slots.previous(after, before);
    }
  }

  /** The most urgent message, or {@link Slots#NONE}. */
  int first() {
    return busyLanes == 0 ? NONE : heads[highest(busyLanes)];
  }

  /** The most urgent message that a cursor has not passed, or {@link Slots#NONE}. */
  int firstAfter(Cursor cursor) {
    for (int lanes = busyLanes; lanes != 0; lanes ^= Integer.highestOneBit(lanes)) {
      int lane = highest(lanes);
      int passed = cursor.passed(lane);
      int slot = passed == NONE ? heads[lane] : slots.next(passed);
      while (slot != NONE && cursor.hasBeenBeyond(lane, slot, slots)) {
        pass(cursor, slot);
        slot = slots.next(slot);
      }
      if (slot != NONE) {
        return slot;
      }
    }
    return NONE;
  }

  private static int highest(int lanes) {
    return Integer.SIZE - 1 - Integer.numberOfLeadingZeros(lanes);
  }

  void pass(Cursor cursor, int slot) {
    if (cursor.pass(slots.lane(slot), slot, slots.sequence(slot))) {
      cursors.add(cursor);
    }
  }

  /** Takes a cursor back to the start, where it needs no upkeep. */
  void rewind(Cursor cursor) {
    if (cursor.rewind()) {
      cursors.remove(cursor);
    }
  }

  /** The sequence-first message of any lane, or {@link Slots#NONE}. */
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
   * An index is built when it is first asked for, so most queues never pay for one.
   *
   * @return null if the heap has no room for it
   */
  @Nullable IdIndex index(Filter.Id id, MemoryBudget memory) {
    if (id == Filter.Id.MESSAGE) {
      byMessageId = byMessageId != null ? byMessageId : build(slots::idHash, memory);
      return byMessageId;
    }
    byCorrelationId =
        byCorrelationId != null ? byCorrelationId : build(slots::correlationHash, memory);
    return byCorrelationId;
  }

  private @Nullable IdIndex build(IntUnaryOperator hash, MemoryBudget memory) {
    IdIndex index = new IdIndex(slots, hash, memory.account(Use.INDEXES));
    for (int head : heads) {
      for (int slot = head; slot != NONE; slot = slots.next(slot)) {
        if (!memory.hasRoom(Use.INDEXES, 1)) {
          index.discard();
          return null;
        }
        index.add(slot);
      }
    }
    return index;
  }
}
