package io.postern.manager.queue;

import static io.postern.manager.state.QueuedMessages.NONE;

import com.carrotsearch.hppc.BitMixer;
import io.postern.manager.state.Slots;
import io.postern.manager.turn.Scheduler;
import java.util.function.IntConsumer;

/**
 * The messages of one queue that wait for their delivery time. They are in no lane, so their slots'
 * two link fields make a treap, and a delayed message takes no memory beyond its slot. It is a
 * search tree by time, so that any message can be removed, and a heap by a hash of the slot.
 *
 * <p>Owned by the core's thread.
 */
final class DelayTree {
  private final Slots slots;
  private final Scheduler.Timer timer;
  private int root = NONE;
  private int size;

  DelayTree(Slots slots, Scheduler scheduler, IntConsumer due) {
    this.slots = slots;
    timer = scheduler.timer(() -> due.accept(removeFirst()));
  }

  boolean isEmpty() {
    return root == NONE;
  }

  int size() {
    return size;
  }

  void add(int slot) {
    size++;
    Holder.DELAY_TREE.mark(slots, slot);
    setChildren(slot, NONE, NONE);
    root = with(root, slot);
    timer.scheduleBy(slots.deliveryTime(slot));
  }

  /** Removes the message that is due first. */
  int removeFirst() {
    int first = first();
    remove(first);
    return first;
  }

  void remove(int slot) {
    size--;
    root = without(root, slot);
    timer.cancel();
    if (root != NONE) {
      timer.scheduleBy(slots.deliveryTime(first()));
    }
  }

  private int first() {
    int node = root;
    while (left(node) != NONE) {
      node = left(node);
    }
    return node;
  }

  /** Adds a leaf to a tree, rotates it up as far as its hash says, and returns the new top. */
  private int with(int top, int leaf) {
    if (top == NONE) {
      return leaf;
    }
    if (isEarlier(leaf, top)) {
      int child = with(left(top), leaf);
      if (isAbove(child, top)) {
        setChildren(top, right(child), right(top));
        return setChildren(child, left(child), top);
      }
      return setChildren(top, child, right(top));
    }
    int child = with(right(top), leaf);
    if (isAbove(child, top)) {
      setChildren(top, left(top), left(child));
      return setChildren(child, top, right(child));
    }
    return setChildren(top, left(top), child);
  }

  private int without(int top, int node) {
    if (top == node) {
      return join(left(top), right(top));
    }
    return isEarlier(node, top)
        ? setChildren(top, without(left(top), node), right(top))
        : setChildren(top, left(top), without(right(top), node));
  }

  private int join(int earlier, int later) {
    if (earlier == NONE || later == NONE) {
      return earlier == NONE ? later : earlier;
    }
    return isAbove(earlier, later)
        ? setChildren(earlier, left(earlier), join(right(earlier), later))
        : setChildren(later, join(earlier, left(later)), right(later));
  }

  private int left(int node) {
    return slots.firstLink(node);
  }

  private int right(int node) {
    return slots.secondLink(node);
  }

  private int setChildren(int node, int left, int right) {
    slots.firstLink(node, left);
    slots.secondLink(node, right);
    return node;
  }

  private static boolean isAbove(int one, int other) {
    return BitMixer.mix32(one) > BitMixer.mix32(other);
  }

  private boolean isEarlier(int one, int other) {
    int byTime = Long.compare(slots.deliveryTime(one), slots.deliveryTime(other));
    return byTime != 0
        ? byTime < 0
        : OrderKey.compare(slots.sequence(one), one, slots.sequence(other), other) < 0;
  }
}
