package io.postern.manager.transaction;

import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Grants the memory that is reserved for reading long messages to one open transaction, so that a
 * heap with room for only one such message can still take it in a transaction. A transaction that
 * keeps others waiting too long becomes rollback-only.
 *
 * <p>Owned by the core's thread.
 */
final class LongMessageReservation {
  private static final int MAX_WAIT_SECONDS = 10;

  private final MemoryBudget budget;
  private final MemoryAccount memory;
  private final Scheduler.Timer nextSecond;
  private final BiConsumer<Transaction, Refusal> dropSends;
  private @Nullable Transaction owner;
  private int waitedSeconds;

  LongMessageReservation(
      MemoryBudget budget, Scheduler scheduler, BiConsumer<Transaction, Refusal> dropSends) {
    this.budget = budget;
    this.dropSends = dropSends;
    memory = budget.account(MemoryUse.LONG_MESSAGES);
    nextSecond = scheduler.timer(this::checkWaiting);
  }

  /** Acquires the reserve, unless it is in use, and says whether it did. */
  boolean tryAcquire(Transaction work, long bytes) {
    if (owner != null || !memory.tryAdd(bytes)) {
      return false;
    }
    owner = work;
    waitedSeconds = 0;
    nextSecond.scheduleWithin(1000);
    return true;
  }

  /** Transfers the reservation along with a transaction's sends. */
  void move(Transaction from, Transaction to) {
    if (from.equals(owner)) {
      owner = to;
    }
  }

  /** Releases the reservation, if this transaction has it. */
  void release(Transaction work) {
    if (work.equals(owner)) {
      owner = null;
      memory.set(0);
      nextSecond.cancel();
    }
  }

  private void checkWaiting() {
    waitedSeconds = budget.hasWaiters(MemoryUse.LONG_MESSAGES) ? waitedSeconds + 1 : 0;
    if (waitedSeconds <= MAX_WAIT_SECONDS) {
      nextSecond.scheduleWithin(1000);
    } else if (owner != null) {
      dropSends.accept(
          owner,
          Reason.Q_SPACE_NOT_AVAILABLE.because(
              "Another long message waited %s seconds for the memory that this transaction held. Commit sooner, or enlarge the heap"
                  .formatted(MAX_WAIT_SECONDS)));
    }
  }
}
