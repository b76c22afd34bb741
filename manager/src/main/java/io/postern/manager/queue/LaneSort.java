package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import io.postern.manager.state.Slots;
import java.util.Arrays;

/**
 * Sorts a lane by sequence number through its forward links. It merges the runs that are in order
 * already and takes no memory, because a deep queue may have left little.
 */
record LaneSort(Backlog backlog, Slots slots) {
  /** Returns the new head. Backward links are left for the caller to mend. */
  int sort(int head) {
    int[] merged = new int[Integer.SIZE];
    Arrays.fill(merged, NONE);
    for (int rest = head; rest != NONE; ) {
      int run = rest;
      int end = run;
      while (backlog.next(end) != NONE && isBefore(end, backlog.next(end))) {
        end = backlog.next(end);
      }
      rest = backlog.next(end);
      backlog.setNext(end, NONE);
      int rank = 0;
      for (; merged[rank] != NONE; rank++) {
        run = merge(merged[rank], run);
        merged[rank] = NONE;
      }
      merged[rank] = run;
    }
    return Arrays.stream(merged).reduce(NONE, this::merge);
  }

  private boolean isBefore(int one, int other) {
    return OrderKey.compare(slots.sequence(one), one, slots.sequence(other), other) < 0;
  }

  private int merge(int one, int other) {
    int head = NONE;
    int tail = NONE;
    int left = one;
    int right = other;
    while (left != NONE && right != NONE) {
      int least = isBefore(left, right) ? left : right;
      if (least == left) {
        left = backlog.next(left);
      } else {
        right = backlog.next(right);
      }
      if (tail == NONE) {
        head = least;
      } else {
        backlog.setNext(tail, least);
      }
      tail = least;
    }
    int rest = left != NONE ? left : right;
    if (tail == NONE) {
      return rest;
    }
    backlog.setNext(tail, rest);
    return head;
  }
}
