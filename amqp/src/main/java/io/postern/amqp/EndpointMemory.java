package io.postern.amqp;

import io.postern.transport.Reason;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;

/**
 * Charges the budget for what the engine keeps of one connection. Its first few sessions and links
 * are never refused, so any client that can connect can drain a queue. Owned by the socket's event
 * loop.
 */
final class EndpointMemory {
  private static final int ENGINE_BYTES = 12 * 1024;
  private static final int NEVER_REFUSED_BYTES = ENGINE_BYTES + 40 * 1024;
  private static final int UNSETTLED_BYTES = 256;

  /** Deliveries are charged in steps of this many, which keeps the budget off the hot path. */
  private static final int UNSETTLED_STEP = 32;

  private final MemoryAccount endpoints;
  private final MemoryAccount deliveries;
  private long unsettled;

  EndpointMemory(MemoryBudget budget) {
    endpoints = budget.account(MemoryUse.HANDLES);
    deliveries = budget.account(MemoryUse.HELD);
    endpoints.add(ENGINE_BYTES);
  }

  /** Charges, or refuses with the name of what did not fit. */
  void charge(long bytes, String what) {
    if (endpoints.bytes() + bytes <= NEVER_REFUSED_BYTES) {
      endpoints.add(bytes);
    } else if (!endpoints.tryAdd(bytes)) {
      throw Reason.HANDLE_NOT_AVAILABLE.because(
          "The queue manager's heap has no room for %s. Close some, consume messages, or enlarge it"
              .formatted(what));
    }
  }

  void release(long bytes) {
    endpoints.add(-bytes);
  }

  /** Counts deliveries to the client. The core makes no more once their memory has run out. */
  void addUnsettled(int count) {
    unsettled += count;
    deliveries.set((unsettled & -UNSETTLED_STEP) * UNSETTLED_BYTES);
  }

  void releaseAll() {
    endpoints.set(0);
    deliveries.set(0);
  }
}
