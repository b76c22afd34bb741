package io.postern.manager.simulation;

import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.Use;

/**
 * Part of guarantee 9. The shared pool can be overdrawn, by work that cannot be refused, but only
 * into the headroom and idle reserves: all the uses together stay within the budget. The one slack
 * beyond that is a long message, which is read even with no room, so that it can be consumed.
 */
final class BudgetIsNeverOverdrawn extends Invariant {
  @Override
  void stepped(Node node) {
    MemoryBudget budget = node.budget();
    long usedBytes = 0;
    for (Use use : Use.values()) {
      require(budget.usedBytes(use) >= 0, use, "has released more than it charged");
      usedBytes += budget.usedBytes(use);
    }
    if (usedBytes > budget.totalBytes() + Workload.LONGEST_BODY_BYTES) {
      require(false, node.memoryInUse(), "is more than " + budget.totalBytes());
    }
  }
}
