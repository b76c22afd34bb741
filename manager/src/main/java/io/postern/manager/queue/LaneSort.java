package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import io.postern.manager.state.Slots;
import java.util.Arrays;

/**
 * Sorts a lane by sequence number through its forward links. It merges the runs that are in order
 * already and takes no memory, because a deep queue may have left little.
 */
final class LaneSort {
  private LaneSort() {}

  /** Returns the new head. Backward links are left for the caller to mend. */
  static int sort(Slots slots, int head) {
    int[] merged = new int[Integer.SIZE];
    Arrays.fill(merged, NONE);
    for (int rest = head; rest != NONE; ) {
      int run = rest;
      int end = run;
      while (slots.next(end) != NONE && isBefore(slots, end, slots.next(end))) {
        end = slots.next(end);
      }
      rest = slots.next(end);
      slots.next(end, NONE);
      int rank = 0;
      for (; merged[rank] != NONE; rank++) {
        run = merge(slots, merged[rank], run);
        merged[rank] = NONE;
      }
      merged[rank] = run;
    }
    return Arrays.stream(merged).reduce(NONE, (one, other) -> merge(slots, one, other));
  }

  private static boolean isBefore(Slots slots, int one, int other) {
    return OrderKey.compare(slots.sequence(one), one, slots.sequence(other), other) < 0;
  }

  private static int merge(Slots slots, int one, int other) {
    int head = NONE;
    int tail = NONE;
    int left = one;
    int right = other;
    while (left != NONE && right != NONE) {
      int least = isBefore(slots, left, right) ? left : right;
      if (least == left) {
        left = slots.next(left);
      } else {
        right = slots.next(right);
      }
      if (tail == NONE) {
        head = least;
      } else {
        slots.next(tail, least);
      }
      tail = least;
    }
    int rest = left != NONE ? left : right;
    if (tail == NONE) {
      return rest;
    }
    slots.next(tail, rest);
    return head;
  }
}
