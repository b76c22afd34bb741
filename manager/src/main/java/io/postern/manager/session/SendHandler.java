package io.postern.manager.session;

import io.postern.manager.routing.Capacity;
import io.postern.manager.routing.NameResolver;
import io.postern.manager.routing.OutputHandles;
import io.postern.manager.routing.Route;
import io.postern.manager.routing.RouteCache;
import io.postern.manager.routing.RoutedMessage;
import io.postern.manager.routing.Router;
import io.postern.manager.session.DeduplicationState.SessionSequence;
import io.postern.manager.transaction.Transaction;
import io.postern.manager.transaction.TransactionCoordinator;
import io.postern.manager.turn.Outbox;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.RoutesInvalidated;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.TriggerMessage;
import org.jspecify.annotations.Nullable;

/** The sending side of one session. Owned by the core's thread. */
final class SendHandler {

  private final NameResolver resolver;
  private final Router router;
  private final TransactionCoordinator transactions;
  private final AsyncSendGrants asyncGrants;
  private final Capacity capacity;
  private final ServerClient client;
  private final Outbox outbox;
  private final SessionSequence dedup;
  private final Transaction work;
  private final RouteCache routes;
  private final @Nullable AmqpRequests amqpRequests;
  private final OutputHandles outputs;

  private long asyncPeriod;

  SendHandler(
      NameResolver resolver,
      Router router,
      TransactionCoordinator transactions,
      AsyncSendGrants asyncGrants,
      SessionState state) {

    this.resolver = resolver;
    this.router = router;
    this.transactions = transactions;
    this.asyncGrants = asyncGrants;
    capacity = router.capacity();
    client = state.client();
    outbox = state.outbox();
    dedup = state.dedup();
    work = state.work();
    amqpRequests = state.amqpRequests();
    routes = new RouteCache(resolver, this::resolve);
    HandleMemory memory = client.handles();
    outputs =
        router.newOutputHandles(work.owner(), work::hasSends, memory::tryCharge, memory::release);
  }

  void close() {
    outputs.closeAll();
  }

  private Route resolve(Descriptor message) {
    // An administrator moves messages as they are, but cannot forge a trigger message.
    boolean moving =
        client.identity().administers() && !message.user().equals(TriggerMessage.MANAGER_USER);
    if (!moving && !message.user().equals(client.user())) {
      throw Reason.NOT_AUTHORIZED.because("A message must name the user of its connection");
    }
    client.permissions().checkSend(message.destination(), message.replyTo());
    return resolver.forSending(message.destination());
  }

  boolean takesAsItIs(Envelope message) {
    return !client.isUserMapped()
        && capacity.canDecodeHeaders(message)
        && routes.takesAsItIs(message);
  }

  void send(Send send) {
    if (isRepeat(send)) {
      answerRepeat(send);
      return;
    }

    Envelope message = null;
    try {
      capacity.checkHeaders(send.message());
      message = withMappedUser(send.message());
      message = amqpRequests == null ? message : amqpRequests.correlated(message, capacity);
      accept(send, message);
    } catch (Refusal refusal) {
      refuse(send, message, refusal);
      return;
    }

    if (!send.transacted()) {
      dedup.advance(send.sequence(), outbox.requestHasWritten());
    }
    if (send.request() != Frame.NO_REQUEST) {
      outbox.answer(send, new Done(send.request()));
    } else {
      outbox.endAsyncSend();
    }
  }

  private Envelope withMappedUser(Envelope message) {
    return client.isUserMapped()
        ? capacity.rewrite(message, message.descriptor().from(client.user()))
        : message;
  }

  /** Refuses a send whose message found no memory, unless it has been made before. */
  void refuseSkipped(Send send, Refusal why) {
    if (isRepeat(send)) {
      answerRepeat(send);
    } else {
      refuse(send, null, why);
    }
  }

  private boolean isRepeat(Send send) {
    return !send.transacted() && dedup.isPast(send.sequence());
  }

  private void accept(Send send, Envelope message) {
    Route route = routes.routeOf(message);
    outputs.sent(route);
    client.checkLength(message);
    RoutedMessage routed =
        router
            .arrivals()
            .prepare(
                routes.withReplyTo(message, capacity),
                route,
                client.clientIdentity(),
                !send.transacted());
    if (routed == null) {
      return;
    }
    outputs.copied(routed);
    if (send.transacted()) {
      transactions.send(work, routed);
      return;
    }
    boolean promised = send.request() == Frame.NO_REQUEST;
    transactions.sendNonTransacted(routed, promised, () -> dedup.advanceDurably(send.sequence()));
    if (promised) {
      asyncPeriod = asyncGrants.sentAsync(asyncPeriod);
    }
  }

  private void answerRepeat(Send send) {
    if (send.request() != Frame.NO_REQUEST) {
      outbox.answerRepeat(
          dedup.mayHaveRefused(send.sequence())
              ? new Refused(
                  send.request(),
                  Reason.CALL_INTERRUPTED,
                  "This send was made before the connection broke, and may have been refused")
              : new Done(send.request()));
    }
  }

  /** Refuses a send. Without its message, there can be no dead letter. */
  private void refuse(Send send, @Nullable Envelope message, Refusal refusal) {
    if (!send.transacted()) {
      dedup.refuse(send.sequence());
    }
    if (send.request() != Frame.NO_REQUEST) {
      outbox.answer(send, Refused.of(send.request(), refusal));
      return;
    }
    outbox.send(new RoutesInvalidated());
    if (send.transacted()) {
      work.markRollbackOnly(refusal);
    } else if (message != null && tryDeadLetter(message, refusal)) {
      dedup.advance(send.sequence(), message.persistent());
      outbox.endAsyncSend();
    } else {
      client.disconnect(refusal);
    }
  }

  /** Dead-letters a refused send, unless that would get round a lack of authority or of space. */
  private boolean tryDeadLetter(Envelope message, Refusal why) {
    if (why.reason() == Reason.NOT_AUTHORIZED || why.reason() == Reason.Q_SPACE_NOT_AVAILABLE) {
      return false;
    }
    try {
      capacity.checkNew(message, 1, true);
    } catch (Refusal noRoom) {
      return false;
    }
    return router.disposal().deadLetter(message, message.descriptor().destination(), why);
  }
}
