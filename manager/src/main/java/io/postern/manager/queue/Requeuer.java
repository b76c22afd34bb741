package io.postern.manager.queue;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;

/**
 * Returns messages to their queues, a limited number in each turn. The rest wait in chains, which
 * take no memory, and suspend their queues so that nothing overtakes them.
 *
 * <p>It does not wait for room in the journal's write batch, as a long job would. Its records are
 * small, and busy senders must not keep a queue suspended.
 *
 * <p>Owned by the core's thread.
 */
final class Requeuer {
  private static final int PER_SLICE = 4096;

  private final Queues queues;
  private final Redelivery redelivery;
  private final Map<DeliveryOutcome, SlotChain> waiting = new EnumMap<>(DeliveryOutcome.class);
  private int leftInSlice = PER_SLICE;

  Requeuer(Queues queues, Redelivery redelivery) {
    this.queues = queues;
    this.redelivery = redelivery;
  }

  void add(int slot, DeliveryOutcome outcome) {
    if (leftInSlice > 0) {
      leftInSlice--;
      redelivery.requeue(slot, outcome);
      return;
    }
    LocalQueue queue = queues.of(slot);
    if (queue != null) {
      queue.dispatcher.suspend();
    }
    waiting.computeIfAbsent(outcome, absent -> new SlotChain(queues.slots())).add(slot);
  }

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  /** Begins a new slice, with the messages that are waiting. */
  void nextSlice() {
    leftInSlice = PER_SLICE;
    while (leftInSlice > 0 && !waiting.isEmpty()) {
      DeliveryOutcome outcome = waiting.keySet().iterator().next();
      SlotChain chain = Objects.requireNonNull(waiting.get(outcome));
      int slot = chain.removeFirst();
      if (chain.isEmpty()) {
        waiting.remove(outcome);
      }
      LocalQueue queue = queues.of(slot);
      leftInSlice--;
      redelivery.requeue(slot, outcome);
      if (queue != null) {
        queue.dispatcher.resume();
      }
    }
  }
}
