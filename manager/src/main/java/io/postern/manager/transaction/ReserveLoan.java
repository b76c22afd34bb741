package io.postern.manager.transaction;

import io.postern.manager.turn.Alarm;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.memory.Account;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.Use;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Lends the memory that is reserved for reading long messages to one open transaction, so that a
 * heap with room for only one such message can still take it in a transaction. A borrower that
 * keeps others waiting loses its sends.
 *
 * <p>Owned by the core's thread.
 */
final class ReserveLoan {
  private static final int MAX_WAIT_SECONDS = 10;

  private final MemoryBudget budget;
  private final Account memory;
  private final Alarm nextSecond;
  private final BiConsumer<UnitOfWork, Refusal> dropSends;
  private @Nullable UnitOfWork borrower;
  private int waitedSeconds;

  ReserveLoan(MemoryBudget budget, Scheduler scheduler, BiConsumer<UnitOfWork, Refusal> dropSends) {
    this.budget = budget;
    this.dropSends = dropSends;
    memory = budget.account(Use.LONG_MESSAGES);
    nextSecond = new Alarm(scheduler, this::checkWaiting);
  }

  /** Lends, unless the reserve is in use, and says whether it did. */
  boolean tryLend(UnitOfWork work, long bytes) {
    if (borrower != null || !memory.tryAdd(bytes)) {
      return false;
    }
    borrower = work;
    waitedSeconds = 0;
    nextSecond.ringWithin(1000);
    return true;
  }

  /** The sends of one unit of work have become another's. */
  void move(UnitOfWork from, UnitOfWork to) {
    if (from.equals(borrower)) {
      borrower = to;
    }
  }

  /** Ends the loan, if this unit of work has it. */
  void repay(UnitOfWork work) {
    if (work.equals(borrower)) {
      borrower = null;
      memory.set(0);
      nextSecond.cancel();
    }
  }

  private void checkWaiting() {
    waitedSeconds = budget.isWanted(Use.LONG_MESSAGES) ? waitedSeconds + 1 : 0;
    if (waitedSeconds <= MAX_WAIT_SECONDS) {
      nextSecond.ringWithin(1000);
    } else if (borrower != null) {
      dropSends.accept(
          borrower,
          Reason.Q_SPACE_NOT_AVAILABLE.because(
              "Another long message waited %s seconds for the memory that this transaction held. Commit sooner, or enlarge the heap"
                  .formatted(MAX_WAIT_SECONDS)));
    }
  }
}
