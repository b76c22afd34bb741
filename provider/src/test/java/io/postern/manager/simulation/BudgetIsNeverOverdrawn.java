package io.postern.manager.simulation;

import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;

/**
 * Part of guarantee 9. What clients put in can overdraw the shared pool only by the headroom, so
 * the reserves stay free for draining. No transport takes more than its window. All the uses
 * together stay within the budget and a stated slack.
 */
final class BudgetIsNeverOverdrawn extends Invariant {
  /** For the short frames that are written whatever the window. */
  private static final int ANSWER_BYTES = 16 * 1024;

  @Override
  void stepped(Node node) {
    checkAdmitted(node.budget());
    checkWindows(node);
    checkTotal(node.budget());
  }

  private void checkAdmitted(MemoryBudget budget) {
    long bytes = budget.usedBytes(MemoryUse.STORED) + budget.usedBytes(MemoryUse.TRANSACTIONS);
    long mostBytes =
        budget.poolBytes() + budget.headroomBytes() + budget.reserveBytes(MemoryUse.TRANSACTIONS);
    require(bytes <= mostBytes, bytes, "bytes have been admitted");
  }

  /**
   * A transport gets a quarter of the room for output, or else one message, whatever its credit.
   */
  private void checkWindows(Node node) {
    long mostBytes = node.budget().limitBytes(MemoryUse.LONG_MESSAGES) / 4 + ANSWER_BYTES;
    for (Wire wire : node.world.wires) {
      long bytes = wire.far.unsentBytes();
      require(bytes <= mostBytes, bytes, "bytes wait for one socket");
    }
  }

  /**
   * So that consumers can drain, one long message is read even with no room, and one that asks for
   * a report is delivered. That is held at twice its size.
   */
  private static long slackBytes(MemoryBudget budget) {
    return Math.min(budget.usedBytes(MemoryUse.LONG_MESSAGES), Workload.LONGEST_BODY_BYTES)
        + budget.usedBytes(MemoryUse.HELD);
  }

  private void checkTotal(MemoryBudget budget) {
    long bytes = 0;
    for (MemoryUse use : MemoryUse.values()) {
      require(budget.usedBytes(use) >= 0, use, "has released more than it charged");
      bytes += budget.usedBytes(use);
    }
    require(bytes <= budget.totalBytes() + slackBytes(budget), bytes, "bytes are in use");
  }
}
