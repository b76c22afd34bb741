package io.postern.manager.queue;

import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The message group pins, of all queues, that have no message in flight. Losing one only lets its
 * group move to another reader, so those idle longest are dropped when they take too much memory.
 *
 * <p>Owned by the core's thread.
 */
final class IdlePins {
  private static final int MAX_PERCENT_OF_BUDGET = 10;

  private final MemoryBudget budget;
  private final MemoryAccount memory;
  private final Set<MessageGroups.Pin> oldestFirst = new LinkedHashSet<>();

  IdlePins(MemoryBudget budget) {
    this.budget = budget;
    memory = budget.account(MemoryUse.INDEXES);
  }

  void add(MessageGroups.Pin pin) {
    oldestFirst.add(pin);
    memory.add(pin.bytes());
    while (isOverLimit()) {
      oldestFirst.iterator().next().drop();
    }
  }

  private boolean isOverLimit() {
    return memory.bytes() > budget.totalBytes() / 100 * MAX_PERCENT_OF_BUDGET
        || (memory.bytes() > budget.reserveBytes(MemoryUse.INDEXES) && budget.freeBytes() < 0);
  }

  /** Removes a pin, if it is here. */
  void remove(MessageGroups.Pin pin) {
    if (oldestFirst.remove(pin)) {
      memory.add(-pin.bytes());
    }
  }
}
