package io.postern.jms.client.protocol;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.jms.client.protocol.ClientCommand.IfLost;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Resumed;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.frame.SessionFrame.CloseSession;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.frame.SessionFrame.Settle;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.message.Envelope;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A session at the protocol level: its life cycle, and its units of work. */
public final class ProtocolSession {
  private final ProtocolConnection connection;
  private final Outbound outbound;
  private final Runnable mayDeliver;
  private final int id;
  private final UUID key;
  private final SendWindow sends;
  private final Acknowledgements acknowledgements;
  private final SessionConsumers consumers;
  private final XaAssociation association;
  private State state = State.DETACHED;
  private @Nullable Welcome openedOn;
  private int timesOpened;

  /** Whether part of the current transaction was lost with a transport. */
  private boolean rollbackOnly;

  private enum State {
    /** Not open on the current transport, if there is one. */
    DETACHED,
    OPEN,
    CLOSED
  }

  ProtocolSession(
      ProtocolConnection connection, AckMode ackMode, Runnable mayDeliver, Runnable maySend) {
    this.connection = connection;
    this.mayDeliver = mayDeliver;
    outbound = connection.outbound();
    id = outbound.nextId();
    Environment environment = connection.environment();
    key = environment.newId();
    sends = new SendWindow(id, outbound, environment, maySend);
    acknowledgements = new Acknowledgements(id, ackMode, outbound, environment, this::ackConfirmed);
    association = new XaAssociation(environment, acknowledgements, mayDeliver);
    consumers = new SessionConsumers(connection, this, mayDeliver);
  }

  public int id() {
    return id;
  }

  /** Names the session across transports, and its messages. */
  public UUID key() {
    return key;
  }

  public SendWindow sends() {
    return sends;
  }

  public Acknowledgements acknowledgements() {
    return acknowledgements;
  }

  public SessionConsumers consumers() {
    return consumers;
  }

  public XaAssociation association() {
    return association;
  }

  public boolean isTransacted() {
    return acknowledgements.mode() == AckMode.TRANSACTED;
  }

  /** Whether the session is open on the current transport, so that its frames may be written. */
  public boolean isOpen() {
    return state == State.OPEN;
  }

  /** Another thread may close the session at any time, and no frame may follow that. */
  void checkNotClosed() {
    if (state == State.CLOSED) {
      throw new IllegalStateException("The session is closed. Create another");
    }
  }

  /** The login of the transport on which the session was last open. */
  public @Nullable Welcome openedOn() {
    return openedOn;
  }

  public int timesOpened() {
    return timesOpened;
  }

  /** Opens a new session, which a refusal ends. The first few need no round trip. */
  public Request open() {
    if (connection.transport() != null && connection.sessionCount() <= OpenSession.NEVER_REFUSED) {
      outbound.writeLazily(new OpenSession(id, NO_REQUEST, key));
      opened();
      return Request.NONE;
    }
    return open(resumed -> {}).on(Refused.class, refused -> connection.remove(this));
  }

  /** Opens the session on the current transport. What the callback writes precedes any new work. */
  public Request open(Consumer<Resumed> onResumed) {
    if (state == State.CLOSED) {
      return Request.NONE;
    }
    Request opening = outbound.ask(request -> new OpenSession(id, request, key));
    return opening.on(Resumed.class, resumed -> resume(resumed, onResumed));
  }

  private void resume(Resumed resumed, Consumer<Resumed> onResumed) {
    if (state == State.CLOSED) {
      // Only now is it known that the queue manager has a session to close.
      outbound.write(new CloseSession(id, NO_REQUEST));
    } else {
      onResumed.accept(resumed);
      opened();
    }
  }

  private void opened() {
    openedOn = connection.welcome();
    timesOpened++;
    state = State.OPEN;
    mayDeliver.run();
    connection.changed();
  }

  /** A command that does nothing but wait until the session is open. */
  public ClientCommand whenOpen() {
    return new ClientCommand(this, IfLost.REPORT, () -> Request.NONE);
  }

  /**
   * Writes a message.
   *
   * @param branch the result of {@link XaAssociation#beginCall} at the start of the send
   * @return null if the session is not open or its window is full, and {@link Request#NONE} if the
   *     send needs no answer
   */
  public @Nullable Request send(Envelope message, @Nullable BranchId branch, boolean wantsAnswer) {
    association.checkStillIn(branch);
    sends.reportRefusal();
    return isOpen() && sends.hasRoom() ? sends.write(message, isTransacted(), wantsAnswer) : null;
  }

  /** Commits. The answer is a refusal if the transaction rolled back or its outcome is unknown. */
  public Request commit() {
    checkNotClosed();
    if (rollbackOnly) {
      Request result = new Request();
      rollback().then(request -> result.complete(Refused.of(NO_REQUEST, SendWindow.rolledBack())));
      return result;
    } else if (!hasWork()) {
      connection.checkUsable(this);
      return Request.NONE;
    }
    List<AckPosition> taken = endWork();
    Request commit =
        sends.commit((request, next) -> new Settle(id, request, next, SettleAction.COMMIT, taken));
    // Rolled-back messages must precede prefetched ones.
    return commit.on(Refused.class, refused -> consumers.releaseAll());
  }

  /** Drops transacted sends and has all that is unacknowledged delivered again, in order. */
  public Request rollback() {
    rollbackOnly = false;
    acknowledgements.beforeRollback();
    if (state == State.CLOSED || !hasWork()) {
      return Request.NONE;
    }
    List<AckPosition> taken = endWork();
    consumers.releaseAll();
    return outbound.ask(request -> new Settle(id, request, 0, SettleAction.ROLLBACK, taken));
  }

  /** Acknowledges every delivered message. The answer comes once that is on disk. */
  public Request acknowledge() {
    checkNotClosed();
    return acknowledgements.hasUnacked() ? acknowledgements.sendAwaited() : Request.NONE;
  }

  private void ackConfirmed() {
    if (acknowledgements.hasAdopted() || consumers.hasPrefetched()) {
      mayDeliver.run();
    }
  }

  private boolean hasWork() {
    return sends.hasTransactedSends() || acknowledgements.hasUnacked();
  }

  /** Ends the unit of work, and returns its ack positions for the frame that settles it. */
  List<AckPosition> endWork() {
    sends.endTransaction();
    return acknowledgements.takeAckPositions();
  }

  boolean isRollbackOnly() {
    return rollbackOnly;
  }

  void setRollbackOnly() {
    rollbackOnly = true;
  }

  /** Ends processing. With automatic acknowledgement, an unconsumed message is backed out. */
  public Request finishDelivery(boolean consumed) {
    Request request = acknowledgements.settleCurrent(consumed) ? Request.NONE : rollback();
    ProtocolConsumer consumer = acknowledgements.endProcessing();
    if (consumer != null) {
      consumers.stopWaiting(consumer);
    }
    return request;
  }

  /** Moves another session's delivery to this one, or returns false if it has been requeued. */
  public boolean adopt(Deliver delivery) {
    if (!isOpen() || !connection.isAttached(delivery.consumer())) {
      return false;
    }
    if (acknowledgements.hasAdopted()) {
      rollback(); // The earlier message was never delivered.
    }
    acknowledgements.adopt(delivery);
    return true;
  }

  /** Rolls back what is unsettled. The answer comes once every send has been dealt with. */
  public Request close() {
    if (state == State.CLOSED) {
      return Request.NONE;
    }
    consumers.closeAll();
    Request closing =
        isOpen() ? outbound.ask(request -> new CloseSession(id, request)) : Request.answered(null);
    state = State.CLOSED;
    connection.changed();
    Refusal why = Reason.CONNECTION_BROKEN.because("The session was closed during an outage");
    closing.on(Done.class, done -> sends.takeUnconfirmed()).then(request -> sends.abandon(why));
    return closing.then(request -> connection.remove(this));
  }

  void transportLost(Refusal why) {
    state = isOpen() ? State.DETACHED : state;
    rollbackOnly |= association.isInBranch() || (isTransacted() && hasWork());
    sends.transportLost(why);
    acknowledgements.transportLost();
    consumers.transportLost();
  }

  void connectionEnded(Refusal why) {
    sends.abandon(why);
    mayDeliver.run();
  }
}
