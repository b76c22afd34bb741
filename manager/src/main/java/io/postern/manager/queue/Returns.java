package io.postern.manager.queue;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives messages back to their queues, a limited number in each turn. The rest wait in chains,
 * which take no memory, and suspend their queues so that nothing overtakes them.
 *
 * <p>It does not wait for room in the journal's group, as a long job would. Its records are small,
 * and busy senders must not keep a queue suspended.
 *
 * <p>Owned by the core's thread.
 */
final class Returns {
  private static final int A_SLICE = 4096;

  private final Queues queues;
  private final Redelivery redelivery;
  private final Map<Fate, SlotChain> waiting = new EnumMap<>(Fate.class);
  private int leftInSlice = A_SLICE;

  Returns(Queues queues, Redelivery redelivery) {
    this.queues = queues;
    this.redelivery = redelivery;
  }

  void add(int slot, Fate fate) {
    LocalQueue queue = queues.of(slot);
    if (leftInSlice > 0) {
      giveBack(slot, queue, fate);
      return;
    }
    if (queue != null) {
      queue.dispatcher.suspend();
    }
    waiting.computeIfAbsent(fate, absent -> new SlotChain(queues.slots())).add(slot);
  }

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  /** Begins a new slice, with the messages that are waiting. */
  void nextSlice() {
    leftInSlice = A_SLICE;
    while (leftInSlice > 0 && !waiting.isEmpty()) {
      Fate fate = waiting.keySet().iterator().next();
      SlotChain chain = Objects.requireNonNull(waiting.get(fate));
      int slot = chain.removeFirst();
      if (chain.isEmpty()) {
        waiting.remove(fate);
      }
      LocalQueue queue = queues.of(slot);
      giveBack(slot, queue, fate);
      if (queue != null) {
        queue.dispatcher.resume();
      }
    }
  }

  private void giveBack(int slot, @Nullable LocalQueue queue, Fate fate) {
    leftInSlice--;
    if (queue == null) {
      queues.remove(slot);
    } else {
      redelivery.giveBack(slot, queue, fate);
    }
  }
}
