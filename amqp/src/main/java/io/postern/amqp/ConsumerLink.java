package io.postern.amqp;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.ConnectionFrame.Unsubscribe;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.SessionFrame.CloseConsumer;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import java.util.Objects;
import org.apache.qpid.protonj2.engine.OutgoingDelivery;
import org.apache.qpid.protonj2.engine.Sender;
import org.apache.qpid.protonj2.engine.impl.ProtonDeliveryTagGenerator;
import org.apache.qpid.protonj2.types.messaging.Modified;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.messaging.Terminus;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.SenderSettleMode;
import org.jspecify.annotations.Nullable;

/**
 * A link on which the client receives: a consumer or a browser of the core. Owned by the socket's
 * event loop.
 */
final class ConsumerLink extends AmqpLink {
  private final ConnectionScope scope;
  private final CoreClient core;
  private final int session;
  private final Sender sender;
  private final SentDeliveries sent;
  private final SessionWindow window;
  private final int number;
  private final DeliveryWriter writer;
  private final ConsumerCredit credit;
  private final Settlements settlements;
  private @Nullable SourceRequest request;
  private boolean openInCore;

  ConsumerLink(ConnectionScope scope, AmqpSession owner, Sender sender) {
    super(scope, owner, sender);
    this.scope = scope;
    this.sender = sender;
    core = scope.core();
    session = owner.number();
    number = core.addConsumer(this);
    sent = owner.sent();
    window = owner.window();
    settlements = new Settlements(scope, owner, number, this::isOpen, this::defaultOutcome);
    writer = new DeliveryWriter(scope.socket(), sender, this::began, this::pump);
    credit =
        new ConsumerCredit(core, session, number, sender, writer::waiting, this::creditCancelled);
  }

  @Override
  void start() {
    Target own =
        sender.<Terminus>getRemoteTarget() instanceof Target target ? target : new Target();
    sender.setTarget(Termini.echo(own));
    SourceRequest asked = SourceRequest.of(sender);
    request = asked;
    boolean settled =
        asked.browses() || sender.getRemoteSenderSettleMode() == SenderSettleMode.SETTLED;
    sender.setSenderSettleMode(settled ? SenderSettleMode.SETTLED : SenderSettleMode.UNSETTLED);
    sender.setReceiverSettleMode(sender.getRemoteReceiverSettleMode());
    sender.setOfferedCapabilities(Termini.symbols(Termini.SHARED_SUBS));
    sender.setDeliveryTagGenerator(ProtonDeliveryTagGenerator.BUILTIN.SEQUENTIAL.createGenerator());
    sender.creditStateUpdateHandler(updated -> flowed());
    Runnable next =
        asked.source().subscription().isEmpty()
            ? () -> openConsumer(asked)
            : () -> scope.clientId().use(asked.global(), ifGranted(() -> openConsumer(asked)));
    if (asked.answer().isDynamic()) {
      createTemporary(asked.source().address(), next);
    } else {
      next.run();
    }
  }

  private void openConsumer(SourceRequest asked) {
    openInCore = true;
    core.ask(
        id -> new OpenConsumer(session, id, number, asked.source()),
        ifGranted(
            () -> {
              sender.setSource(asked.answer());
              open();
              window.add(this);
              flowed();
            }));
  }

  private DeliveryState defaultOutcome() {
    return Objects.requireNonNull(request).defaultOutcome();
  }

  private void flowed() {
    if (isOpen()) {
      credit.flowed();
      if (credit.isAllDelivered()) {
        releaseSurplus();
      }
      pump();
    }
  }

  void deliver(Deliver delivery) {
    credit.used(delivery.message().size());
    writer.add(delivery);
    pump();
  }

  private void pump() {
    try {
      if (isOpen()) {
        writer.write();
        window.setParked(this, writer.isParked());
        updateCredit();
      }
    } catch (Refusal unsendable) {
      close(Conditions.of(unsendable));
    }
  }

  /** The engine tells a sender that has found the window closed when it opens again. */
  void updateCredit() {
    credit.update(window.anyParked() && !sender.isSendable());
  }

  private void began(Deliver message, OutgoingDelivery delivery) {
    if (sender.getSenderSettleMode() != SenderSettleMode.SETTLED) {
      settlements.await(message, delivery);
    } else {
      sent.beginSettled(delivery);
      if (!Objects.requireNonNull(request).browses()) {
        settlements.accept(message.tag());
      }
    }
  }

  private void creditCancelled() {
    releaseSurplus();
    pump();
  }

  /** All that the core had sent has come. What the client has no credit for is for others. */
  private void releaseSurplus() {
    if (isOpen() && !Objects.requireNonNull(request).browses()) {
      writer.dropBeyond(sender.getCredit(), settlements::release);
    }
  }

  @Override
  void endLiveDeliveries() {
    // Qpid JMS has settled all that it ever will.
    if (!scope.qpidJms() && settlements.hasUnsettled()) {
      settlements.announceReturn(
          defaultOutcome() instanceof Released released ? released : new Modified(true, false));
    }
  }

  @Override
  void stopWork(boolean byClient) {
    core.removeConsumer(number);
    window.remove(this);
    writer.dropAll();
    if (openInCore) {
      if (!byClient && settlements.hasUnsettled()) {
        // An outcome may be on its way, and a commit must not seem to cover it.
        scope
            .transactions()
            .markAllRollbackOnly(
                Reason.BACKED_OUT.because("A link was closed before its deliveries were settled"));
      }
      boolean unseen = byClient && (scope.qpidJms() || defaultOutcome() instanceof Released);
      settlements.abandon(unseen);
      core.tell(new CloseConsumer(session, Frame.NO_REQUEST, new AckPosition(number, 0)));
    }
  }

  @Override
  void deleteDurable(CoreClient.Answer then) {
    SourceRequest asked = Objects.requireNonNull(request);
    if (!asked.isDurable()) {
      then.answered(null);
      return;
    }
    scope
        .clientId()
        .use(
            asked.global(),
            refusal -> {
              if (refusal == null) {
                core.ask(id -> new Unsubscribe(id, asked.source().subscription()), then);
              } else {
                then.answered(refusal);
              }
            });
  }
}
