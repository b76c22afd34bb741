package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.IntObjectHashMap;
import io.postern.manager.state.Slots;
import io.postern.transport.memory.Account;
import java.util.Comparator;
import java.util.TreeSet;
import java.util.function.IntUnaryOperator;

/** Finds waiting messages by the hash of an id, in delivery order. Owned by the core's thread. */
final class IdIndex {
  /** Heap for a message whose id is its own, with room for the table to double. */
  private static final int LONE_BYTES = 32;

  /** Heap for each message that shares an id, and again for their set. */
  private static final int SHARED_BYTES = 64;

  private final Slots slots;
  private final IntUnaryOperator hashOf;
  private final Comparator<Integer> deliveryOrder;

  /** Most ids are on one message, which then costs two ints. */
  private final IntIntHashMap lone = new IntIntHashMap();

  private final IntObjectHashMap<TreeSet<Integer>> shared = new IntObjectHashMap<>();

  private final Account memory;

  IdIndex(Slots slots, IntUnaryOperator hashOf, Account memory) {
    this.memory = memory;
    this.slots = slots;
    this.hashOf = hashOf;
    deliveryOrder =
        Comparator.<Integer>comparingInt(slot -> -slots.lane(slot))
            .thenComparingLong(slots::sequence);
  }

  void add(int slot) {
    int hash = hashOf.applyAsInt(slot);
    if (hash == 0) {
      return;
    }
    TreeSet<Integer> others = shared.get(hash);
    if (others == null) {
      if (lone.putIfAbsent(hash, slot)) {
        count(LONE_BYTES);
        return;
      }
      others = new TreeSet<>(deliveryOrder);
      others.add(lone.remove(hash));
      shared.put(hash, others);
      count(2 * SHARED_BYTES - LONE_BYTES);
    }
    others.add(slot);
    count(SHARED_BYTES);
  }

  void remove(int slot) {
    int hash = hashOf.applyAsInt(slot);
    if (hash == 0) {
      return;
    }
    TreeSet<Integer> others = shared.get(hash);
    if (others == null) {
      lone.remove(hash);
      count(-LONE_BYTES);
      return;
    }
    others.remove(slot);
    count(-SHARED_BYTES);
    if (others.isEmpty()) {
      shared.remove(hash);
      count(-SHARED_BYTES);
    }
  }

  private void count(long change) {
    memory.add(change);
  }

  /** Stops counting its heap, for an index that is given up while it has entries. */
  void discard() {
    memory.set(0);
  }

  /** The next message with a hash after one of them, or the first after {@link Slots#NONE}. */
  int next(int hash, int after) {
    TreeSet<Integer> others = shared.get(hash);
    if (others == null) {
      return after == NONE ? lone.getOrDefault(hash, NONE) : NONE;
    }
    Integer next = after == NONE ? others.first() : others.higher(after);
    return next == null ? NONE : next;
  }
}
