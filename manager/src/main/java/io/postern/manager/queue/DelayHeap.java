package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import io.postern.manager.state.Slots;
import io.postern.manager.turn.Scheduler;
import java.util.function.IntConsumer;

/**
 * The messages of one queue that wait for their delivery time. They are in no lane, so their slots'
 * two link fields make a skew heap, and a delayed message takes no memory beyond its slot.
 *
 * <p>Owned by the core's thread.
 */
final class DelayHeap {
  private final Slots slots;
  private final Scheduler.Timer timer;
  private int root = NONE;
  private int size;

  DelayHeap(Slots slots, Scheduler scheduler, IntConsumer due) {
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
    setChildren(slot, NONE, NONE);
    root = merge(root, slot);
    timer.scheduleBy(slots.deliveryTime(root));
  }

  /** Removes the message that is due first. */
  int removeFirst() {
    int first = root;
    size--;
    root = merge(left(first), right(first));
    timer.cancel();
    if (root != NONE) {
      timer.scheduleBy(slots.deliveryTime(root));
    }
    return first;
  }

  /** Joins two heaps along their right children, and swaps the children of each node on the way. */
  private int merge(int one, int other) {
    int top = earlier(one, other);
    int rest = top == one ? other : one;
    for (int node = top; rest != NONE; ) {
      int right = right(node);
      int child = earlier(right, rest);
      rest = child == right ? rest : right;
      setChildren(node, child, left(node));
      node = child;
    }
    return top;
  }

  private int left(int node) {
    return slots.firstLink(node);
  }

  private int right(int node) {
    return slots.secondLink(node);
  }

  private void setChildren(int node, int left, int right) {
    slots.firstLink(node, left);
    slots.secondLink(node, right);
  }

  private int earlier(int one, int other) {
    if (one == NONE || other == NONE) {
      return one == NONE ? other : one;
    }
    int byTime = Long.compare(slots.deliveryTime(one), slots.deliveryTime(other));
    return byTime < 0 || (byTime == 0 && slots.sequence(one) < slots.sequence(other)) ? one : other;
  }
}
