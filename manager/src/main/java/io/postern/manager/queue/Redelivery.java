package io.postern.manager.queue;

import io.postern.manager.state.JournalRecord.Returned;
import io.postern.manager.state.Log;
import io.postern.manager.state.Slots;
import java.util.HashMap;
import java.util.Map;

/**
 * Decides what becomes of a message that comes back: its old place at once, the same after a delay,
 * or another queue if it keeps failing.
 *
 * <p>Owned by the core's thread.
 */
final class Redelivery {
  /** The least delay for a poison message that no other queue will take. */
  private static final int STUCK_DELAY_MS = 1000;

  private final Queues queues;
  private final Log log;
  private final Slots slots;
  private final Disposal disposal;
  private final Map<Delay, DelayLine> lines = new HashMap<>();

  private record Delay(LocalQueue queue, int ms, boolean strict) {}

  Redelivery(Queues queues, Log log, Disposal disposal) {
    this.queues = queues;
    this.log = log;
    this.disposal = disposal;
    slots = queues.slots();
  }

  void giveBack(int slot, LocalQueue queue, Fate fate) {
    count(slot, fate);
    if (fate != Fate.BACKED_OUT) {
      queues.relink(slot);
    } else if (!moveIfPoison(slot, queue)) {
      delay(slot, queue, queue.settings().redeliveryDelayMs(slots.backouts(slot)));
    }
  }

  void count(int slot, Fate fate) {
    if (fate != Fate.UNSEEN || slots.has(slot, Slots.HANDED)) {
      int backouts = slots.backouts(slot) + (fate == Fate.BACKED_OUT ? 1 : 0);
      boolean doubted = fate == Fate.DOUBTED || slots.has(slot, Slots.DOUBTED);
      log.change(slot, new Returned(slot, backouts, doubted));
    }
  }

  /**
   * Takes charge of a message that has reached its queue's backout threshold. With its content in
   * memory, the move is in the same group as the rollback. Otherwise it follows a read, and
   * recovery asks again if a crash comes between.
   */
  boolean moveIfPoison(int slot, LocalQueue queue) {
    int backouts = slots.backouts(slot);
    if (backouts == 0 || !queue.settings().isPoison(backouts)) {
      return false;
    }
    queues
        .bodies()
        .withContent(
            slot,
            message -> {
              if (disposal.backOut(message, queue)) {
                queues.remove(slot);
              } else {
                long delayMs = queue.settings().redeliveryDelayMs(backouts);
                delay(slot, queue, Math.max(STUCK_DELAY_MS, delayMs));
              }
            });
    return true;
  }

  private void delay(int slot, LocalQueue queue, long delayMs) {
    if (delayMs == 0) {
      queues.relink(slot);
      return;
    }
    Delay delay = new Delay(queue, (int) delayMs, queue.settings().keepsStrictOrder());
    holdBackOthers(slot, delay, true);
    lines.computeIfAbsent(delay, this::newLine).add(slot);
  }

  private DelayLine newLine(Delay delay) {
    return new DelayLine(slots, queues.scheduler(), delay.ms(), slot -> release(slot, delay));
  }

  private void release(int slot, Delay delay) {
    lines.computeIfPresent(delay, (same, line) -> line.isEmpty() ? null : line);
    holdBackOthers(slot, delay, false);
    queues.relink(slot);
  }

  private static void holdBackOthers(int slot, Delay delay, boolean held) {
    delay.queue().groups.delayed(slot, held);
    if (delay.strict()) {
      delay.queue().dispatcher.pause(held);
    }
  }
}
