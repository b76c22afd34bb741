package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.IntObjectHashMap;
import io.postern.manager.state.Slots;
import io.postern.transport.memory.MemoryAccount;
import java.util.Comparator;
import java.util.TreeSet;
import java.util.function.IntUnaryOperator;

/**
 * Finds waiting messages by the hash of an id, in delivery order. It tracks every change from its
 * creation, and indexes older messages one step at a time. It discards itself when the memory
 * budget has no room for it to grow.
 *
 * <p>Owned by the core's thread.
 */
final class IdIndex {
  /** Heap for an id, with room for its table to double. The tables never shrink. */
  private static final int ID_BYTES = 32;

  /** Heap for each message that shares an id, and again for their set. */
  private static final int SHARED_BYTES = 64;

  /** Ids that come in pairs take the most. */
  static final int MAX_BYTES_PER_MESSAGE = ID_BYTES + 3 * SHARED_BYTES / 2;

  private final IntUnaryOperator hashOf;
  private final Cursors cursors;
  private final MemoryAccount memory;
  private final Comparator<Integer> deliveryOrder;
  private final Cursor built = new Cursor(false);

  /** Most ids are on one message, which then costs two ints. */
  private final IntIntHashMap single = new IntIntHashMap();

  private final IntObjectHashMap<TreeSet<Integer>> shared = new IntObjectHashMap<>();

  private int peakIds;
  private boolean complete;
  private boolean discarded;

  IdIndex(Slots slots, IntUnaryOperator hashOf, Cursors cursors, MemoryAccount memory) {
    this.hashOf = hashOf;
    this.cursors = cursors;
    this.memory = memory;
    deliveryOrder = Comparator.comparing(slot -> OrderKey.of(slots, slot));
  }

  /** Whether it has every waiting message, so that {@link #next} can be trusted. */
  boolean isComplete() {
    return complete;
  }

  boolean isDiscarded() {
    return discarded;
  }

  /** Indexes one more of the messages that are older than the index. */
  void buildStep() {
    int slot = cursors.next(built);
    if (slot == NONE) {
      complete = true;
    } else {
      cursors.pass(built, slot);
      add(slot);
    }
  }

  /** Adds a message, unless it is there. */
  void add(int slot) {
    int hash = hashOf.applyAsInt(slot);
    if (hash == 0 || discarded) {
      return;
    }
    TreeSet<Integer> others = shared.get(hash);
    if (others != null) {
      if (!others.contains(slot) && reserve(SHARED_BYTES)) {
        others.add(slot);
      }
    } else if (!single.containsKey(hash)) {
      addId(hash, slot);
    } else if (single.get(hash) != slot && reserve(3 * SHARED_BYTES)) {
      TreeSet<Integer> both = new TreeSet<>(deliveryOrder);
      both.add(single.remove(hash));
      both.add(slot);
      shared.put(hash, both);
    }
  }

  private void addId(int hash, int slot) {
    if (single.size() + shared.size() == peakIds) {
      if (!reserve(ID_BYTES)) {
        return;
      }
      peakIds++;
    }
    single.put(hash, slot);
  }

  private boolean reserve(int bytes) {
    if (!memory.tryAdd(bytes)) {
      discard();
    }
    return !discarded;
  }

  /** Removes a message, if it is there. */
  void remove(int slot) {
    int hash = hashOf.applyAsInt(slot);
    TreeSet<Integer> others = shared.get(hash);
    if (others == null) {
      if (single.getOrDefault(hash, NONE) == slot) {
        single.remove(hash);
      }
    } else if (others.remove(slot)) {
      memory.add(-SHARED_BYTES);
      if (others.isEmpty()) {
        shared.remove(hash);
        memory.add(-SHARED_BYTES);
      }
    }
  }

  void discard() {
    discarded = true;
    complete = false;
    single.release();
    shared.release();
    memory.set(0);
  }

  /** The next message with a hash after one of them, or the first after {@link Slots#NONE}. */
  int next(int hash, int after) {
    TreeSet<Integer> others = shared.get(hash);
    if (others == null) {
      return after == NONE ? single.getOrDefault(hash, NONE) : NONE;
    }
    Integer next = after == NONE ? others.first() : others.higher(after);
    return next == null ? NONE : next;
  }
}
