package io.postern.transport.memory;

import java.util.IdentityHashMap;

/**
 * Charges the long messages that are on their way to sockets. The subscribers of a publication
 * share one array, so it is charged once however many transports hold it. Any thread may call it.
 */
public final class OutgoingMessages {
  private final MemoryBudget budget;
  private final IdentityHashMap<byte[], Integer> holders = new IdentityHashMap<>();

  OutgoingMessages(MemoryBudget budget) {
    this.budget = budget;
  }

  public synchronized void hold(byte[] message) {
    if (holders.merge(message, 1, Integer::sum) == 1) {
      budget.charge(MemoryUse.LONG_MESSAGES, MemoryBudget.heapBytesOf(message.length));
    }
  }

  public synchronized void release(byte[] message) {
    if (holders.merge(message, -1, Integer::sum) == 0) {
      holders.remove(message);
      budget.charge(MemoryUse.LONG_MESSAGES, -MemoryBudget.heapBytesOf(message.length));
    }
  }
}
