package io.postern.manager.queue;

import io.postern.manager.state.Slots;
import io.postern.transport.message.Descriptor;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Finds all the messages of one queue in the order of delivery, whoever holds them. Only the table
 * of slots has them all, so each pass over it picks the next window of one lane. A pass skips the
 * chunks that cannot have any, which keeps a whole scan about linear in the depth.
 *
 * <p>Owned by the core's thread.
 */
public final class KeyScan {
  /** The heap of each key in the window. */
  public static final int KEY_BYTES = 48;

  private static final int CHUNKS_PER_SLICE = 2;
  private static final Comparator<MessageKey> IN_LANE =
      (one, other) -> OrderKey.compare(one.sequence(), one.slot(), other.sequence(), other.slot());

  private final Slots slots;
  private final LocalQueue queue;
  private final long lastSequence;
  private final int windowSize;

  /** The earliest keys that this pass has seen, with the latest of them on top. */
  private final PriorityQueue<MessageKey> window = new PriorityQueue<>(IN_LANE.reversed());

  /** A bit for each priority, by lane. It is fixed here, in case the queue is altered meanwhile. */
  private final int[] priorities = new int[Backlog.LANES];

  private MessageKey after;
  private int nextChunk;

  KeyScan(
      Slots slots,
      LocalQueue queue,
      @Nullable MessageKey after,
      long lastSequence,
      int windowSize) {
    this.slots = slots;
    this.queue = queue;
    this.after = after != null ? after : startOf(Backlog.LANES - 1);
    this.lastSequence = lastSequence;
    this.windowSize = windowSize;
    for (int priority = 0; priority <= Descriptor.MAX_PRIORITY; priority++) {
      priorities[queue.laneFor(priority)] |= 1 << priority;
    }
  }

  private static MessageKey startOf(int lane) {
    return new MessageKey(lane, -1, 0, 0);
  }

  public boolean isOver() {
    return after.lane() < 0;
  }

  /** Does one turn's work, and returns the keys that come next, of which there may be none yet. */
  public List<MessageKey> nextSlice() {
    for (int chunksLeft = CHUNKS_PER_SLICE; chunksLeft > 0 && !isOver(); ) {
      if (nextChunk == slots.chunkCount()) {
        List<MessageKey> found = endPass();
        if (!found.isEmpty()) {
          return found;
        }
      } else {
        int chunk = nextChunk++;
        if (slots.mayHold(chunk, priorities[after.lane()], after.sequence(), highestWanted())) {
          slots.scan(chunk, queue.id(), this::consider);
          chunksLeft--;
        }
      }
    }
    return List.of();
  }

  private long highestWanted() {
    return window.size() < windowSize ? lastSequence : window.element().sequence();
  }

  private void consider(int slot) {
    long sequence = slots.sequence(slot);
    if (sequence <= highestWanted()
        && OrderKey.compare(sequence, slot, after.sequence(), after.slot()) > 0
        && (priorities[after.lane()] & 1 << slots.priority(slot)) != 0) {
      window.add(new MessageKey(after.lane(), sequence, slot, slots.idHash(slot)));
      if (window.size() > windowSize) {
        window.remove();
      }
    }
  }

  private List<MessageKey> endPass() {
    after = window.size() < windowSize ? startOf(after.lane() - 1) : window.element();
    List<MessageKey> found = window.stream().sorted(IN_LANE).toList();
    window.clear();
    nextChunk = 0;
    return found;
  }
}
