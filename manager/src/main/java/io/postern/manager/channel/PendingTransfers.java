package io.postern.manager.channel;

import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Envelope;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The messages that a paused receiver has yet to put. It keeps the first, and as many more as the
 * memory budget allows. The rest are discarded, since their sender has them until they are
 * confirmed.
 *
 * <p>Owned by the core's thread.
 */
final class PendingTransfers {
  /** The objects around a message's bytes. */
  private static final int OVERHEAD_BYTES = 256;

  private final MemoryBudget budget;
  private final MemoryAccount memory;
  private final ArrayDeque<Envelope> kept = new ArrayDeque<>();
  private long discarded;

  PendingTransfers(MemoryBudget budget) {
    this.budget = budget;
    memory = budget.account(MemoryUse.TRANSACTIONS);
  }

  void add(Envelope message) {
    long cost = cost(message);
    // Half of the limit is left for clients' transactions, which may be what makes room.
    boolean fits =
        budget.usedBytes(MemoryUse.TRANSACTIONS) + cost
                <= budget.limitBytes(MemoryUse.TRANSACTIONS) / 2
            && budget.hasRoom(MemoryUse.TRANSACTIONS, cost);
    if (discarded == 0 && (kept.isEmpty() || fits)) {
      memory.add(cost);
      kept.add(message);
    } else {
      discarded++;
    }
  }

  private static long cost(Envelope message) {
    return MemoryBudget.heapBytesOf(message.size()) + OVERHEAD_BYTES;
  }

  /** How many have arrived, whether kept or not. */
  long count() {
    return kept.size() + discarded;
  }

  @Nullable Envelope first() {
    return kept.peek();
  }

  void removeFirst() {
    memory.add(-cost(kept.remove()));
  }

  void clear() {
    kept.clear();
    memory.set(0);
  }
}
