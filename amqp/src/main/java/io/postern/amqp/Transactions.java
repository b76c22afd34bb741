package io.postern.amqp;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.SessionFrame;
import io.postern.transport.frame.SessionFrame.CloseSession;
import io.postern.transport.frame.SessionFrame.Drain;
import io.postern.transport.frame.SessionFrame.Settle;
import io.postern.transport.frame.SettleAction;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.transactions.TransactionErrors;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.jspecify.annotations.Nullable;

/**
 * A connection's open transactions. The core has one in each session, so a transaction takes that
 * of its coordinator's session if it is free, and otherwise a session of its own.
 *
 * <p>Owned by the socket's event loop.
 */
final class Transactions {
  static final ErrorCondition UNKNOWN_ID =
      new ErrorCondition(TransactionErrors.UNKNOWN_ID, "No open transaction has that id");

  private static final int TRANSACTION_BYTES = 400;

  /** A drain of no consumer changes nothing, and is answered after the session's other requests. */
  private static final int NO_CONSUMER = 0;

  private final CoreClient core;
  private final EndpointMemory memory;
  private final Map<Long, Transaction> open = new HashMap<>();
  private final Set<Integer> busySessions = new HashSet<>();
  private long lastId;

  /** One that has been declared and not discharged. */
  static final class Transaction {
    private final long id;
    private final CoordinatorLink coordinator;
    private int session;
    private boolean ownsSession;
    private int unfinishedSends;
    private @Nullable Refusal rollbackCause;

    private Transaction(long id, CoordinatorLink coordinator) {
      this.id = id;
      this.coordinator = coordinator;
    }

    /** The session of the core that holds its work. */
    int session() {
      return session;
    }

    /** Counts its messages whose first transfer has come, and whose last has not. */
    void addUnfinishedSends(int count) {
      unfinishedSends += count;
    }

    void markRollbackOnly(Refusal why) {
      if (rollbackCause == null) {
        rollbackCause = why;
      }
    }
  }

  Transactions(CoreClient core, EndpointMemory memory) {
    this.core = core;
    this.memory = memory;
  }

  /** Begins a transaction. An answer waits for that of a commit before it, to share its packet. */
  void declare(
      CoordinatorLink coordinator,
      int session,
      Consumer<Binary> declared,
      Consumer<Refusal> refused) {
    memory.charge(TRANSACTION_BYTES, "another transaction");
    Transaction transaction = new Transaction(++lastId, coordinator);
    CoreClient.Answer answer =
        refusal -> {
          if (refusal != null) {
            memory.release(TRANSACTION_BYTES);
            refused.accept(refusal);
          } else if (coordinator.isOpen()) {
            open.put(transaction.id, transaction);
            declared.accept(
                new Binary(ByteBuffer.allocate(Long.BYTES).putLong(transaction.id).array()));
          } else {
            free(transaction);
          }
        };
    if (busySessions.add(session)) {
      transaction.session = session;
      core.ask(request -> new Drain(session, request, NO_CONSUMER), answer);
    } else {
      transaction.ownsSession = true;
      transaction.session = core.openSession(answer);
    }
  }

  @Nullable Transaction find(@Nullable Binary id) {
    return id == null || id.getLength() != Long.BYTES
        ? null
        : open.get(ByteBuffer.wrap(id.asByteArray()).getLong());
  }

  void markRollbackOnly(@Nullable Binary id, Refusal why) {
    Transaction transaction = find(id);
    if (transaction != null) {
      transaction.markRollbackOnly(why);
    }
  }

  void markAllRollbackOnly(Refusal why) {
    open.values().forEach(transaction -> transaction.markRollbackOnly(why));
  }

  void discharge(Transaction transaction, boolean commit, CoreClient.Answer then) {
    if (transaction.unfinishedSends > 0) {
      transaction.markRollbackOnly(
          Reason.BACKED_OUT.because("Only a part of one of its messages had come"));
    }
    Refusal cause = commit ? transaction.rollbackCause : null;
    SettleAction action = commit && cause == null ? SettleAction.COMMIT : SettleAction.ROLLBACK;
    core.ask(
        request ->
            new Settle(transaction.session, request, SessionFrame.UNNUMBERED, action, List.of()),
        cause == null
            ? then
            : ignored ->
                then.answered(
                    Reason.BACKED_OUT.because(
                        "The transaction was rolled back: " + cause.getMessage())));
    open.remove(transaction.id);
    free(transaction);
  }

  private void free(Transaction transaction) {
    memory.release(TRANSACTION_BYTES);
    if (transaction.ownsSession) {
      core.tell(new CloseSession(transaction.session, Frame.NO_REQUEST));
    } else {
      busySessions.remove(transaction.session);
    }
  }

  /** Rolls back what a coordinator has left open. */
  void rollBackAll(CoordinatorLink coordinator) {
    for (Transaction transaction : List.copyOf(open.values())) {
      if (transaction.coordinator == coordinator) {
        discharge(transaction, false, ignored -> {});
      }
    }
  }
}
