package io.postern.manager;

import io.postern.manager.internal.ManagerInternals;
import io.postern.transport.memory.MemoryBudget;

/** Shows tests the memory budget, which the public API does not. */
public final class Budgets {
  private Budgets() {}

  public static MemoryBudget of(QueueManager manager) {
    return ManagerInternals.of(manager)
        .loop()
        .ask((core, answer) -> answer.accept(core.log().budget()));
  }
}
