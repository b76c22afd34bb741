package io.postern.amqp;

import io.postern.amqp.SentDeliveries.Unsettled;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.DeliveryEvent;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.Outcome;
import io.postern.transport.frame.SessionFrame.Notice;
import io.postern.transport.frame.SessionFrame.SettleDelivery;
import io.postern.transport.message.DeadLetterRule;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.qpid.protonj2.engine.OutgoingDelivery;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Modified;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.jspecify.annotations.Nullable;

/** Turns the outcomes of one consumer's deliveries into the core's. Owned by the socket's loop. */
final class Settlements {
  private final CoreClient core;
  private final Transactions transactions;
  private final EndpointMemory memory;
  private final int session;
  private final int consumer;
  private final BooleanSupplier linkIsOpen;
  private final Supplier<DeliveryState> defaultOutcome;
  private final SentDeliveries sent;

  /** In the order in which they were sent. */
  private final Set<Unsettled> awaited = new LinkedHashSet<>();

  Settlements(
      ConnectionScope scope,
      AmqpSession owner,
      int consumer,
      BooleanSupplier linkIsOpen,
      Supplier<DeliveryState> defaultOutcome) {
    core = scope.core();
    transactions = scope.transactions();
    memory = scope.memory();
    session = owner.number();
    sent = owner.sent();
    this.consumer = consumer;
    this.linkIsOpen = linkIsOpen;
    this.defaultOutcome = defaultOutcome;
  }

  void await(Deliver message, OutgoingDelivery delivery) {
    awaited.add(sent.begin(delivery, this, message.tag(), message.message().expiration()));
    memory.addUnsettled(1);
  }

  boolean hasUnsettled() {
    return !awaited.isEmpty();
  }

  private void forget(Unsettled delivery) {
    awaited.remove(delivery);
    sent.remove(delivery);
    memory.addUnsettled(-1);
  }

  void accept(long tag) {
    core.tell(frame(Frame.NO_REQUEST, tag, Outcome.ACCEPT, false, ""));
  }

  void release(long tag) {
    core.tell(frame(Frame.NO_REQUEST, tag, Outcome.RELEASE, false, ""));
  }

  /** The client has settled a delivery, or given it an outcome. */
  void updated(Unsettled delivery, @Nullable DeliveryState state, boolean settled) {
    Transactions.Transaction transaction = null;
    Object outcome = state;
    if (state instanceof TransactionalState transactional) {
      transaction = transactions.find(transactional.getTxnId());
      // Its transaction is gone, so the message must come again.
      outcome = transaction == null ? new Modified(true, false) : transactional.getOutcome();
    }
    forget(delivery);
    apply(
        delivery,
        isOutcome(outcome) ? outcome : defaultOutcome.get(),
        transaction,
        settled ? null : state);
  }

  static boolean hasOutcome(@Nullable DeliveryState state) {
    return isOutcome(state instanceof TransactionalState in ? in.getOutcome() : state);
  }

  private static boolean isOutcome(@Nullable Object state) {
    return state instanceof Accepted
        || state instanceof Released
        || state instanceof Modified
        || state instanceof Rejected;
  }

  /**
   * Passes an outcome to the core.
   *
   * @param confirmation what the client is told once that is on disk; null if it has settled
   */
  private void apply(
      Unsettled unsettled,
      @Nullable Object state,
      Transactions.@Nullable Transaction transaction,
      @Nullable DeliveryState confirmation) {
    Outcome outcome = outcomeOf(state);
    AckPosition position = new AckPosition(consumer, unsettled.tag());
    boolean removes = outcome == Outcome.ACCEPT || outcome == Outcome.REJECT;
    if (outcome == Outcome.REJECT && state instanceof Modified && hasExpired(unsettled)) {
      // This is how Qpid JMS returns a message that expired in its prefetch.
      core.tell(new Notice(session, position, DeliveryEvent.EXPIRED));
    } else if (removes && transaction != null && transaction.session() != session) {
      core.tell(new Notice(transaction.session(), position, DeliveryEvent.ADOPTED));
      if (outcome == Outcome.REJECT) {
        transaction.markRollbackOnly(
            Reason.BACKED_OUT.because(
                "Only the first open transaction of a link's own session can reject its messages"));
      }
    } else if (outcome == Outcome.REJECT || confirmation != null) {
      core.ask(
          request -> frame(request, position.tag(), outcome, transaction != null, textOf(state)),
          refusal -> answered(unsettled, confirmation, refusal));
      return;
    } else {
      core.tell(frame(Frame.NO_REQUEST, position.tag(), outcome, transaction != null, ""));
    }
    if (confirmation != null) {
      sent.settle(unsettled, confirmation);
    }
  }

  private void answered(
      Unsettled delivery, @Nullable DeliveryState confirmation, @Nullable Refusal refusal) {
    if (!linkIsOpen.getAsBoolean()) {
      return;
    }
    if (refusal != null) {
      // No queue takes the rejected message, so it stays where it was.
      core.tell(frame(Frame.NO_REQUEST, delivery.tag(), Outcome.BACK_OUT, false, ""));
    }
    if (confirmation != null) {
      sent.settle(delivery, refusal == null ? confirmation : new Modified(true, false));
    }
  }

  private static Outcome outcomeOf(@Nullable Object state) {
    if (state instanceof Accepted) {
      return Outcome.ACCEPT;
    } else if (state instanceof Modified modified && !modified.isUndeliverableHere()) {
      return modified.isDeliveryFailed() ? Outcome.BACK_OUT : Outcome.RELEASE;
    }
    return state instanceof Released ? Outcome.RELEASE : Outcome.REJECT;
  }

  private static boolean hasExpired(Unsettled unsettled) {
    return unsettled.expiration() != 0 && unsettled.expiration() <= System.currentTimeMillis();
  }

  private static String textOf(@Nullable Object state) {
    if (state instanceof Rejected rejected && rejected.getError() != null) {
      ErrorCondition error = rejected.getError();
      return DeadLetterRule.shortened(
          "An AMQP client rejected it: " + error.getCondition() + " " + error.getDescription());
    }
    return state instanceof Modified
        ? "An AMQP client found it undeliverable"
        : "An AMQP client rejected it";
  }

  private SettleDelivery frame(
      int request, long tag, Outcome outcome, boolean transacted, String text) {
    boolean rejects = outcome == Outcome.REJECT;
    return new SettleDelivery(
        session,
        request,
        new AckPosition(consumer, tag),
        outcome,
        transacted,
        rejects ? Reason.BACKED_OUT.code() : 0,
        rejects ? text : "");
  }

  /** Tells the client that its unsettled deliveries are over, before they are abandoned. */
  void announceReturn(DeliveryState state) {
    awaited.forEach(delivery -> sent.settle(delivery, state));
  }

  /**
   * The link has ended with deliveries unsettled. Closing the consumer releases them, so any that
   * the application may have seen are first returned as redelivered.
   */
  void abandon(boolean unseen) {
    for (Unsettled delivery : List.copyOf(awaited)) {
      forget(delivery);
      sent.returned(delivery);
      if (!unseen) {
        core.tell(
            new Notice(session, new AckPosition(consumer, delivery.tag()), DeliveryEvent.SEEN));
        release(delivery.tag());
      }
    }
  }
}
