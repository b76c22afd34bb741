package io.postern.manager.queue;

import io.postern.manager.state.Slots;
import io.postern.manager.turn.Scheduler;
import java.util.function.IntConsumer;

/**
 * A FIFO list of messages that have the same redelivery delay. They are in no lane, so each slot's
 * second link holds its start time. That needs no memory, which matters because a rollback cannot
 * be refused.
 *
 * <p>Owned by the core's thread.
 */
final class DelayLine {
  private final Slots slots;
  private final Scheduler scheduler;
  private final int delayMs;
  private final IntConsumer due;
  private final Scheduler.Timer timer;
  private final SlotChain chain;

  DelayLine(Slots slots, Scheduler scheduler, int delayMs, IntConsumer due) {
    this.slots = slots;
    this.scheduler = scheduler;
    this.delayMs = delayMs;
    this.due = due;
    chain = new SlotChain(slots);
    timer = scheduler.timer(this::releaseFirst);
  }

  boolean isEmpty() {
    return chain.isEmpty();
  }

  void add(int slot) {
    if (isEmpty()) {
      timer.scheduleWithin(delayMs);
    }
    Holder.DELAY_LINE.mark(slots, slot);
    chain.add(slot);
    startWaiting(slot);
  }

  /** Removes a message before its time, and says whether it was here. */
  boolean remove(int slot) {
    boolean found = chain.remove(slot);
    if (found) {
      setTimer();
    }
    return found;
  }

  private void releaseFirst() {
    int slot = chain.removeFirst();
    setTimer();
    due.accept(slot);
  }

  private void setTimer() {
    timer.cancel();
    if (!isEmpty()) {
      timer.scheduleWithin(delayMs - waitedMs(chain.first()));
    }
  }

  /** The low 32 bits of the clock are enough for a difference. */
  private void startWaiting(int slot) {
    slots.secondLink(slot, (int) scheduler.monotonicMs());
  }

  private long waitedMs(int slot) {
    return Integer.toUnsignedLong((int) scheduler.monotonicMs() - slots.secondLink(slot));
  }
}
