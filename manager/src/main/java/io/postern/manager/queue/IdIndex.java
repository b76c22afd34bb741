package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.IntObjectHashMap;
import io.postern.manager.state.Slots;
import java.util.Comparator;
import java.util.TreeSet;
import java.util.function.IntUnaryOperator;

/** Finds waiting messages by the hash of an id, in delivery order. Owned by the core's thread. */
final class IdIndex {
  private final IntUnaryOperator hashOf;
  private final Comparator<Integer> deliveryOrder;

  /** Most ids are on one message, which then costs two ints. */
  private final IntIntHashMap lone = new IntIntHashMap();

  private final IntObjectHashMap<TreeSet<Integer>> shared = new IntObjectHashMap<>();

  IdIndex(Slots slots, IntUnaryOperator hashOf) {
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
        return;
      }
      others = new TreeSet<>(deliveryOrder);
      others.add(lone.remove(hash));
      shared.put(hash, others);
    }
    others.add(slot);
  }

  void remove(int slot) {
    int hash = hashOf.applyAsInt(slot);
    TreeSet<Integer> others = shared.get(hash);
    if (others == null) {
      lone.remove(hash);
    } else if (others.remove(slot) && others.isEmpty()) {
      shared.remove(hash);
    }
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
