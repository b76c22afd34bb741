package io.postern.manager.queue;

import io.postern.manager.state.JournalRecord.Returned;
import io.postern.manager.state.Log;
import io.postern.manager.state.Slots;
import io.postern.manager.trace.Actor;
import io.postern.manager.trace.TraceEvent.Kind;
import io.postern.manager.turn.LongJobs;
import io.postern.transport.message.Envelope;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Decides where a requeued message goes: to its old position, at once or after a delay, or to the
 * backout or dead-letter queue if it keeps failing.
 *
 * <p>Owned by the core's thread.
 */
final class Redelivery {
  /** The least delay for a poison message that no other queue will take. */
  private static final int STUCK_DELAY_MS = 1000;

  private final Queues queues;
  private final Log log;
  private final Slots slots;
  private final UndeliveredHandler undelivered;
  private final Map<Delay, DelayLine> lines = new HashMap<>();

  /** The messages to be moved. Each suspends its queue, in case it has to stay after all. */
  private final SlotChain poisoned;

  private final ThrottledReads moves;

  private record Delay(LocalQueue queue, int ms) {}

  Redelivery(Queues queues, Log log, LongJobs jobs, UndeliveredHandler undelivered) {
    this.queues = queues;
    this.log = log;
    this.undelivered = undelivered;
    slots = queues.slots();
    poisoned = new SlotChain(slots);
    moves = new ThrottledReads(jobs, queues.cache(), () -> poisoned.takeFirst(this::readAndMove));
  }

  void requeue(int slot, DeliveryOutcome outcome) {
    LocalQueue queue = queues.of(slot);
    if (queue == null) {
      queues.remove(slot);
      return;
    }
    count(slot, outcome);
    queue.backouts += outcome == DeliveryOutcome.BACKED_OUT ? 1 : 0;
    if (outcome != DeliveryOutcome.BACKED_OUT) {
      queues.reinsert(slot);
    } else if (queue.settings().isPoison(slots.backouts(slot))) {
      addPoison(slot, queue);
      movePoison();
    } else {
      delay(slot, queue, queue.settings().redeliveryDelayMs(slots.backouts(slot)));
    }
  }

  private void count(int slot, DeliveryOutcome outcome) {
    if (outcome != DeliveryOutcome.RELEASED || slots.has(slot, Slots.DELIVERED)) {
      int backouts = slots.backouts(slot) + (outcome == DeliveryOutcome.BACKED_OUT ? 1 : 0);
      boolean possiblyDelivered =
          outcome == DeliveryOutcome.POSSIBLY_DELIVERED
              || slots.has(slot, Slots.POSSIBLY_DELIVERED);
      log.change(slot, new Returned(slot, backouts, possiblyDelivered));
    }
  }

  /** Takes charge of a message that has reached its queue's backout threshold. */
  void addPoison(int slot, LocalQueue queue) {
    queue.dispatcher.suspend();
    poisoned.add(slot);
  }

  /**
   * Starts to move those messages. A few whose content is in memory are moved in the same write
   * batch as their rollback. The rest follow, and recovery asks again if a crash comes between.
   */
  void movePoison() {
    moves.start();
  }

  private void readAndMove(int slot) {
    moves.read(slot, message -> move(slot, message));
  }

  private void move(int slot, Envelope message) {
    LocalQueue queue = queues.of(slot);
    if (queue == null || undelivered.backOut(message, queue)) {
      queues.tracer().record(slot, message, Kind.MOVED, Actor.MANAGER, "It reached BOTHRESH");
      queues.remove(slot);
    } else {
      long delayMs = queue.settings().redeliveryDelayMs(slots.backouts(slot));
      delay(slot, queue, Math.max(STUCK_DELAY_MS, delayMs));
    }
    if (queue != null) {
      queue.dispatcher.resume();
    }
  }

  private void delay(int slot, LocalQueue queue, long delayMs) {
    if (delayMs == 0) {
      queues.reinsert(slot);
      return;
    }
    queue.redeliveryDelayed(slot, true);
    lines.computeIfAbsent(new Delay(queue, (int) delayMs), this::newLine).add(slot);
  }

  private DelayLine newLine(Delay delay) {
    return new DelayLine(slots, queues.scheduler(), delay.ms(), slot -> release(slot, delay));
  }

  /** Ends a message's redelivery delay, and leaves the message with the caller. */
  void withdraw(int slot, LocalQueue queue) {
    // The queue's settings name its line, unless they have changed or it is stuck poison.
    Delay likely = new Delay(queue, (int) queue.settings().redeliveryDelayMs(slots.backouts(slot)));
    if (withdraw(slot, likely)) {
      return;
    }
    for (Delay delay : List.copyOf(lines.keySet())) {
      if (delay.queue() == queue && withdraw(slot, delay)) {
        return;
      }
    }
    throw new IllegalStateException("Slot " + slot + " is in no delay line");
  }

  private boolean withdraw(int slot, Delay delay) {
    DelayLine line = lines.get(delay);
    boolean found = line != null && line.remove(slot);
    if (found) {
      endDelay(slot, delay);
    }
    return found;
  }

  private void endDelay(int slot, Delay delay) {
    lines.computeIfPresent(delay, (same, line) -> line.isEmpty() ? null : line);
    delay.queue().redeliveryDelayed(slot, false);
  }

  private void release(int slot, Delay delay) {
    endDelay(slot, delay);
    queues.reinsert(slot);
  }
}
