package io.postern.amqp;

import io.postern.transport.frame.ConnectionFrame.Check;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.SessionFrame;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.util.Objects;
import org.apache.qpid.protonj2.engine.IncomingDelivery;
import org.apache.qpid.protonj2.engine.Receiver;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.jspecify.annotations.Nullable;

/**
 * A link that sends messages to a destination, or with no address to that of each message. Owned by
 * the socket's event loop.
 */
final class ProducerLink extends IncomingLink {
  private final ConnectionScope scope;
  private final AmqpSession session;
  private final Receiver receiver;
  private @Nullable Address destination;

  ProducerLink(ConnectionScope scope, AmqpSession session, Receiver receiver) {
    super(scope, session, receiver);
    this.scope = scope;
    this.session = session;
    this.receiver = receiver;
  }

  @Override
  void start() {
    Target asked = Objects.requireNonNullElseGet(receiver.getRemoteTarget(), Target::new);
    Target target = Termini.echo(asked);
    Runnable accept =
        () -> {
          receiver.setTarget(target);
          openWithCredit();
        };
    if (asked.isDynamic()) {
      destination = Termini.newTemporary(asked.getCapabilities());
      target.setAddress(destination.name());
      createTemporary(destination, accept);
    } else if (asked.getAddress() == null || asked.getAddress().isEmpty()) {
      accept.run();
    } else {
      Address address = Termini.addressOf(asked.getAddress(), asked.getCapabilities());
      destination = address;
      scope.core().ask(request -> new Check(request, address), ifGranted(accept));
    }
  }

  @Override
  void received(IncomingDelivery delivery, byte[] message) {
    if (delivery.getRemoteState() instanceof TransactionalState state) {
      sendIn(state.getTxnId(), delivery, message);
      return;
    }
    Envelope converted = convert(message);
    scope
        .core()
        .ask(
            request ->
                new Send(session.number(), request, SessionFrame.UNNUMBERED, false, converted),
            refusal -> {
              if (refusal == null) {
                settle(delivery, Accepted.getInstance());
              } else {
                refuse(delivery, refusal);
              }
            });
  }

  /** The outcome is provisional (section 4.4.1). If the core refuses the send, the commit fails. */
  private void sendIn(Binary id, IncomingDelivery delivery, byte[] message) {
    Transactions.Transaction transaction = scope.transactions().find(id);
    if (transaction == null) {
      reject(delivery, Transactions.UNKNOWN_ID);
      return;
    }
    Envelope converted = convert(message);
    scope
        .core()
        .tell(
            new Send(
                transaction.session(), Frame.NO_REQUEST, SessionFrame.UNNUMBERED, true, converted));
    TransactionalState accepted =
        new TransactionalState().setTxnId(id).setOutcome(Accepted.getInstance());
    // Most clients go on to commit without waiting for this.
    scope.socket().unhurried(() -> settle(delivery, accepted));
  }

  private Envelope convert(byte[] message) {
    return scope.decoder().decode(message, destination, System.currentTimeMillis());
  }
}
