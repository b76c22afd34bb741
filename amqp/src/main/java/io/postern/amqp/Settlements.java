package io.postern.amqp;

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
import java.util.Collection;
import java.util.function.BooleanSupplier;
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

  /** What is kept of a delivery until it has an outcome. */
  private record Unsettled(long tag, long expiration) {}

  Settlements(ConnectionScope scope, int session, int consumer, BooleanSupplier linkIsOpen) {
    core = scope.core();
    transactions = scope.transactions();
    memory = scope.memory();
    this.session = session;
    this.consumer = consumer;
    this.linkIsOpen = linkIsOpen;
  }

  void await(Deliver message, OutgoingDelivery delivery) {
    delivery.setLinkedResource(new Unsettled(message.tag(), message.message().expiration()));
    memory.addUnsettled(1);
  }

  void accept(long tag) {
    core.tell(frame(Frame.NO_REQUEST, tag, Outcome.ACCEPT, false, ""));
  }

  void release(long tag) {
    core.tell(frame(Frame.NO_REQUEST, tag, Outcome.RELEASE, false, ""));
  }

  /** The client has sent a disposition. */
  void updated(OutgoingDelivery delivery, DeliveryState defaultOutcome) {
    Unsettled unsettled = delivery.getLinkedResource();
    if (unsettled == null || !linkIsOpen.getAsBoolean()) {
      return;
    }
    DeliveryState state = delivery.getRemoteState();
    Transactions.Transaction transaction = null;
    Object outcome = state;
    if (state instanceof TransactionalState transactional) {
      transaction = transactions.find(transactional.getTxnId());
      // Its transaction is gone, so the message must come again.
      outcome = transaction == null ? new Modified(true, false) : transactional.getOutcome();
    }
    if (!isOutcome(outcome) && !delivery.isRemotelySettled()) {
      return;
    }
    delivery.setLinkedResource(null);
    memory.addUnsettled(-1);
    settle(delivery, unsettled, isOutcome(outcome) ? outcome : defaultOutcome, transaction);
  }

  private static boolean isOutcome(@Nullable Object state) {
    return state instanceof Accepted
        || state instanceof Released
        || state instanceof Modified
        || state instanceof Rejected;
  }

  private void settle(
      OutgoingDelivery delivery,
      Unsettled unsettled,
      @Nullable Object state,
      Transactions.@Nullable Transaction transaction) {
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
    } else if (outcome == Outcome.REJECT || !delivery.isRemotelySettled()) {
      core.ask(
          request -> frame(request, position.tag(), outcome, transaction != null, textOf(state)),
          refusal -> answered(delivery, position.tag(), refusal));
      return;
    } else {
      core.tell(frame(Frame.NO_REQUEST, position.tag(), outcome, transaction != null, ""));
    }
    confirm(delivery, delivery.getRemoteState());
  }

  private void answered(OutgoingDelivery delivery, long tag, @Nullable Refusal refusal) {
    if (!linkIsOpen.getAsBoolean()) {
      return;
    }
    if (refusal == null) {
      confirm(delivery, delivery.getRemoteState());
    } else {
      // No queue takes the rejected message, so it stays where it was.
      core.tell(frame(Frame.NO_REQUEST, tag, Outcome.BACK_OUT, false, ""));
      confirm(delivery, new Modified(true, false));
    }
  }

  /** A client that has not settled learns from this that its outcome is on disk. */
  private static void confirm(OutgoingDelivery delivery, @Nullable DeliveryState state) {
    delivery.disposition(state, true);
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

  /**
   * The link has ended with these deliveries unsettled. Closing the consumer releases them, so any
   * that the application may have seen are first returned as redelivered.
   */
  void abandon(Collection<OutgoingDelivery> deliveries, boolean unseen) {
    for (OutgoingDelivery delivery : deliveries) {
      Unsettled unsettled = delivery.getLinkedResource();
      if (unsettled != null) {
        memory.addUnsettled(-1);
        if (!unseen) {
          core.tell(
              new Notice(session, new AckPosition(consumer, unsettled.tag()), DeliveryEvent.SEEN));
          release(unsettled.tag());
        }
      }
    }
  }
}
