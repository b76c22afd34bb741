package io.postern.transport.memory;

/**
 * The bytes that one owner has charged for one use, so that it can release them all. It is not
 * thread safe: the owner's thread or lock guards it.
 */
public final class MemoryAccount {
  private final MemoryBudget budget;
  private final MemoryUse use;
  private long bytes;

  MemoryAccount(MemoryBudget budget, MemoryUse use) {
    this.budget = budget;
    this.use = use;
  }

  public long bytes() {
    return bytes;
  }

  /** Charges if the budget has room, and says whether it had. */
  public boolean tryAdd(long more) {
    boolean room = budget.hasRoom(use, more);
    if (room) {
      add(more);
    }
    return room;
  }

  /** Charges whether or not there is room, or with a negative number releases. */
  public void add(long change) {
    if (change != 0) {
      bytes += change;
      budget.charge(use, change);
    }
  }

  public void set(long total) {
    add(total - bytes);
  }
}
