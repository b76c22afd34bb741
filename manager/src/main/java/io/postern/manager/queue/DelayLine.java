package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import io.postern.manager.state.Slots;
import io.postern.manager.turn.ResettableTimer;
import io.postern.manager.turn.Scheduler;
import java.util.function.IntConsumer;

/**
 * A FIFO list of messages that have the same redelivery delay. They are in no lane, so each slot's
 * {@code next} field chains them and {@code previous} holds its start time. That needs no memory,
 * which matters because a rollback cannot be refused.
 *
 * <p>Owned by the core's thread.
 */
final class DelayLine {
  private final Slots slots;
  private final Scheduler scheduler;
  private final int delayMs;
  private final IntConsumer due;
  private final ResettableTimer timer;
  private int first = NONE;
  private int last = NONE;

  DelayLine(Slots slots, Scheduler scheduler, int delayMs, IntConsumer due) {
    this.slots = slots;
    this.scheduler = scheduler;
    this.delayMs = delayMs;
    this.due = due;
    timer = new ResettableTimer(scheduler, this::releaseFirst);
  }

  boolean isEmpty() {
    return first == NONE;
  }

  void add(int slot) {
    slots.previous(slot, (int) scheduler.monotonicMs());
    slots.next(slot, NONE);
    if (isEmpty()) {
      first = slot;
      timer.scheduleWithin(delayMs);
    } else {
      slots.next(last, slot);
    }
    last = slot;
  }

  private void releaseFirst() {
    int slot = first;
    first = slots.next(slot);
    if (!isEmpty()) {
      // The low 32 bits of the clock are enough for a difference.
      long waitedMs = Integer.toUnsignedLong((int) scheduler.monotonicMs() - slots.previous(first));
      timer.scheduleWithin(delayMs - waitedMs);
    }
    due.accept(slot);
  }
}
