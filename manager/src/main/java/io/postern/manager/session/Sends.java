package io.postern.manager.session;

import io.postern.manager.routing.Capacity;
import io.postern.manager.routing.Posting;
import io.postern.manager.routing.Route;
import io.postern.manager.routing.RouteCache;
import io.postern.manager.session.Receipts.Progress;
import io.postern.manager.state.Log;
import io.postern.manager.transaction.UnitOfWork;
import io.postern.manager.turn.Outbox;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Stale;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.TriggerMessage;
import org.jspecify.annotations.Nullable;

/** The sending side of one session. Owned by the core's thread. */
final class Sends {
  private final Services services;
  private final CheckedRoutes checkedRoutes;
  private final Capacity capacity;
  private final Client client;
  private final Outbox outbox;
  private final Progress progress;
  private final UnitOfWork work;
  private final RouteCache routes;

  /** The last of its unawaited sends that went to disk, which a barrier then has to wait for. */
  private long unawaitedPosition;

  private long unawaitedPeriod;

  Sends(
      Services services,
      CheckedRoutes checkedRoutes,
      Client client,
      Outbox outbox,
      Progress progress,
      UnitOfWork work) {
    this.services = services;
    this.checkedRoutes = checkedRoutes;
    capacity = services.poster().capacity();
    this.client = client;
    this.outbox = outbox;
    this.progress = progress;
    this.work = work;
    routes = new RouteCache(services.resolver(), this::resolve);
  }

  private Route resolve(Descriptor message) {
    // An administrator moves messages as they are, but cannot forge a trigger message.
    boolean moving =
        client.identity().administers() && !message.user().equals(TriggerMessage.MANAGER_USER);
    if (!moving && !message.user().equals(client.identity().user())) {
      throw Reason.NOT_AUTHORIZED.because("A message must name the user of its connection");
    }
    client.permits().checkSend(message.destination(), message.replyTo());
    return services.resolver().forSending(message.destination());
  }

  long unawaitedPosition() {
    return unawaitedPosition;
  }

  boolean takesAsItIs(Envelope message) {
    return capacity.canDecodeHeaders(message) && routes.takesAsItIs(message);
  }

  void send(Send send) {
    if (isRepeat(send)) {
      answerRepeat(send);
      return;
    }
    Log log = services.log();
    long before = log.last();
    Envelope message = null;
    try {
      capacity.checkHeaders(send.message());
      message = client.inOwnName(send.message());
      accept(send, message);
    } catch (Refusal refusal) {
      refuse(send, message, refusal);
      return;
    }
    long position = log.writtenSince(before);
    if (!send.transacted()) {
      progress.reach(send.sequence(), position != 0);
    }
    if (send.request() != Frame.NO_REQUEST) {
      outbox.sendAfter(position, new Done(send.request()));
    } else {
      unawaitedPosition = Math.max(unawaitedPosition, position);
    }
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
    return !send.transacted() && progress.isPast(send.sequence());
  }

  private void accept(Send send, Envelope message) {
    Route route = routes.routeOf(message);
    client.checkLength(message);
    Posting posting =
        services.poster().prepare(routes.withReplyTo(message, capacity), route, client.party());
    if (send.transacted()) {
      services.transactions().send(work, posting);
      return;
    }
    boolean promised = send.request() == Frame.NO_REQUEST;
    services
        .transactions()
        .sendAlone(posting, promised, () -> progress.reachDurably(send.sequence()));
    if (promised) {
      unawaitedPeriod = checkedRoutes.sentUnawaited(unawaitedPeriod);
    }
  }

  private void answerRepeat(Send send) {
    if (send.request() != Frame.NO_REQUEST) {
      outbox.sendWhenDurable(
          progress.mayHaveRefused(send.sequence())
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
      progress.refuse(send.sequence());
    }
    if (send.request() != Frame.NO_REQUEST) {
      outbox.send(Refused.of(send.request(), refusal));
      return;
    }
    outbox.send(new Stale());
    if (send.transacted()) {
      work.doom(refusal);
    } else if (message != null && keepsAsDeadLetter(message, refusal)) {
      progress.reach(send.sequence(), message.persistent());
      unawaitedPosition = services.log().last();
    } else {
      client.cutOff(refusal);
    }
  }

  /** A dead letter is no way round a lack of authority or of space. */
  private boolean keepsAsDeadLetter(Envelope message, Refusal why) {
    if (why.reason() == Reason.NOT_AUTHORIZED || why.reason() == Reason.Q_SPACE_NOT_AVAILABLE) {
      return false;
    }
    try {
      capacity.checkNew(message, 1, true);
    } catch (Refusal noRoom) {
      return false;
    }
    return services
        .poster()
        .deadLetter(message, message.descriptor().destination(), why, services.queues()::admit);
  }
}
