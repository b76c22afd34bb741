package io.postern.manager.queue;

import com.carrotsearch.hppc.IntArrayList;
import io.postern.manager.state.Slots;
import io.postern.transport.frame.MessageState;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Every message of one queue, whoever holds it, as an operator reaches it. A key may be from an
 * earlier turn, so each method that takes one requires that the queue still {@link #has} it.
 *
 * <p>Owned by the core's thread.
 */
public final class QueueContents {
  private final LocalQueue queue;
  private final Queues queues;
  private final Slots slots;
  private final Redelivery redelivery;

  /**
   * Messages that are in memory for their borrower, and not in the cache.
   *
   * @param messages in the order of the keys, or none if they moved on disk and must be read again
   * @param release gives back the memory that reading them took
   */
  public record Loan(List<Envelope> messages, Runnable release) {}

  QueueContents(LocalQueue queue, Queues queues, Redelivery redelivery) {
    this.queue = queue;
    this.queues = queues;
    this.redelivery = redelivery;
    slots = queues.slots();
  }

  public LocalQueue queue() {
    return queue;
  }

  /**
   * Starts to find the keys that follow one, or with null all.
   *
   * @param lastSequence leaves out later arrivals
   * @param windowSize the most keys that it holds, and gives at a time
   */
  public KeyScan scan(@Nullable MessageKey after, long lastSequence, int windowSize) {
    return new KeyScan(slots, queue, after, lastSequence, windowSize);
  }

  public boolean has(MessageKey key) {
    int slot = key.slot();
    return !queue.isDeleted()
        && slots.holdsMessage(slot)
        && slots.queue(slot) == queue.id()
        && slots.sequence(slot) == key.sequence()
        && slots.idHash(slot) == key.idHash();
  }

  public MessageState stateOf(MessageKey key) {
    return Holder.stateOf(slots, key.slot());
  }

  public int sizeOf(MessageKey key) {
    return slots.size(key.slot());
  }

  public int deliveryCountOf(MessageKey key) {
    return queues.deliveryCount(key.slot());
  }

  /** Gives the content of messages: at once if all are in memory, and otherwise later. */
  public void borrow(List<MessageKey> keys, Consumer<Loan> then) {
    @Nullable Envelope[] cached = new Envelope[keys.size()];
    long[] positions = new long[keys.size()];
    IntArrayList onDisk = new IntArrayList();
    for (int i = 0; i < cached.length; i++) {
      int slot = keys.get(i).slot();
      cached[i] = slots.body(slot);
      positions[i] = slots.position(slot);
      if (cached[i] == null) {
        onDisk.add(slot);
      }
    }
    BiConsumer<Map<Long, Envelope>, Runnable> lend =
        (read, release) -> {
          List<Envelope> messages = new ArrayList<>(cached.length);
          for (int i = 0; i < cached.length; i++) {
            Envelope message = cached[i] != null ? cached[i] : read.get(positions[i]);
            if (message != null) {
              messages.add(message);
            }
          }
          then.accept(new Loan(messages.size() == cached.length ? messages : List.of(), release));
        };
    if (onDisk.isEmpty()) {
      lend.accept(Map.of(), () -> {});
    } else {
      queues.cache().borrow(onDisk.toArray(), lend);
    }
  }

  /** Removes a message that is neither held nor prepared, and logs who did. */
  public void delete(MessageKey key, String user) {
    queues.tracer().deletedByOperator(key.slot(), user);
    remove(key);
  }

  /** The same, for a message that has been put somewhere else in this write batch. */
  public void removeMoved(MessageKey key, String user, Address target) {
    boolean plain = target.manager().isEmpty() && !target.isTopic();
    queues.tracer().movedByOperator(key.slot(), user, plain ? target.name() : target.toString());
    remove(key);
  }

  private void remove(MessageKey key) {
    int slot = key.slot();
    switch (stateOf(key)) {
      case WAITING -> queue.backlog.unlink(slot);
      case SCHEDULED -> queue.delayed.remove(slot);
      case RETRYING -> redelivery.withdraw(slot, queue);
      case HELD, PREPARED -> throw new IllegalStateException("Message " + key + " has a holder");
    }
    queues.remove(slot);
  }
}
