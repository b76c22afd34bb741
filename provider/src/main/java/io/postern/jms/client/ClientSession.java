package io.postern.jms.client;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Resumed;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.frame.SessionFrame.CloseSession;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.frame.SessionFrame.Settle;
import io.postern.transport.frame.SettleAction;
import io.postern.transport.message.MessageId;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A session at the protocol level: its transactions, and its resumption after a reconnection. Any
 * thread may call it; the connection's lock guards it.
 */
public final class ClientSession {

  final ClientConnection client;
  final int number;
  final SendWindow sendWindow;
  final Acknowledgements acknowledgements;
  final SessionConsumers consumers;
  final CurrentDelivery currentDelivery;
  final XaAssociation association = new XaAssociation(this);
  AckMode ackMode;

  /** Whether part of the current transaction was lost with a transport. */
  boolean rollbackOnly;

  private final UUID key = UUID.randomUUID();
  private final AtomicLong messageCount = new AtomicLong();
  private @Nullable Welcome lastWelcome;
  private boolean ready;
  private boolean closed;

  /** Counts lost transports, so that a retry timer can tell that it is stale. */
  private int disconnects;

  /** Counts resumptions, so that an outcome timer can tell that it is stale. */
  private int resumptions;

  ClientSession(ClientConnection client, AckMode ackMode) {
    this.client = client;
    this.ackMode = ackMode;
    number = client.nextNumber();
    sendWindow = new SendWindow(this);
    acknowledgements = new Acknowledgements(this);
    currentDelivery = new CurrentDelivery(this);
    consumers = new SessionConsumers(this);
  }

  public SendWindow sendWindow() {
    return sendWindow;
  }

  public SessionConsumers consumers() {
    return consumers;
  }

  public CurrentDelivery currentDelivery() {
    return currentDelivery;
  }

  public MessageId nextMessageId() {
    return MessageId.of(key, messageCount.incrementAndGet());
  }

  public boolean isTransacted() {
    return ackMode == AckMode.TRANSACTED;
  }

  public XaAssociation association() {
    return association;
  }

  /** Commits, or throws if the transaction rolled back or its outcome is unknown. */
  public void commit() throws JMSException {
    PendingRequest request = null;

    synchronized (client.lock) {
      checkOpen();
      if (!rollbackOnly) {
        if (!hasWork()) {
          client.checkAlive();
          return;
        }
        List<AckPosition> taken = acknowledgements.takeAckPositions();
        sendWindow.endTransaction();
        request = sendWindow.openCommit();
        client.write(
            new Settle(number, request.number, request.sequence, SettleAction.COMMIT, taken));
      }
    }
    if (request == null) {
      rollback();
      throw Errors.of(SendWindow.rolledBack());
    }
    if (client.await(request) instanceof Refused refusal) {
      synchronized (client.lock) {
        consumers.releaseAll(); // Rolled-back messages must precede prefetched ones.
      }
      client.flush(true);
      throw Errors.of(refusal.refusal());
    }
  }

  /** Drops transacted sends and has all that is unacknowledged delivered again, in order. */
  public void rollback() {
    PendingRequest request;
    synchronized (client.lock) {
      request = beginRollback();
    }
    client.await(request);
  }

  /** Writes the rollback. Returns null if there is no work, as after a lost transport. */
  @Nullable PendingRequest beginRollback() {
    rollbackOnly = false;
    acknowledgements.sendAutomatic();
    currentDelivery.markUnacked();
    currentDelivery.markAdoptedUnacked();
    if (closed || !hasWork()) {
      return null;
    }
    List<AckPosition> taken = acknowledgements.takeAckPositions();
    consumers.releaseAll();
    sendWindow.endTransaction();
    PendingRequest request = client.requests.open();
    client.write(new Settle(number, request.number, 0, SettleAction.ROLLBACK, taken));
    return request;
  }

  /**
   * Acknowledges every delivered message, and waits until that is on disk.
   *
   * @param epoch the {@link CurrentDelivery#epoch} of the message being acknowledged
   */
  public void acknowledge(int epoch) throws JMSException {
    PendingRequest request;
    synchronized (client.lock) {
      checkOpen();
      if (epoch != acknowledgements.epoch()) {
        throw new IllegalStateException(
            "The connection was lost before this acknowledgement, so the messages will come again",
            Integer.toString(Reason.CONNECTION_BROKEN.code()));
      }
      if (!acknowledgements.hasUnacked()) {
        return;
      }
      request = acknowledgements.sendAwaited();
    }
    if (client.await(request) == null) {
      throw Errors.of(
          Reason.CALL_INTERRUPTED.because(
              "The connection was lost during an acknowledgement, so the messages may come again"));
    }
    request.awaitSuccess();
  }

  /** Rolls back what is unsettled, and waits until the queue manager has dealt with every send. */
  public void close() {
    PendingRequest request = null;
    synchronized (client.lock) {
      if (closed) {
        return;
      }
      consumers.detachAll();
      if (ready) {
        request = client.requests.open(answered -> sendWindow.confirmAll());
        client.write(new CloseSession(number, request.number));
      }
      closed = true;
      ready = false;
      client.changes.wakeAll();
    }
    client.await(request);
    synchronized (client.lock) {
      client.sessions.remove(this);
      sendWindow.abandon(
          Reason.CONNECTION_BROKEN.because("The session was closed during an outage"));
    }
  }

  /** Another thread may close the session at any time, and no frame may follow that. */
  private void checkOpen() throws JMSException {
    if (closed) {
      throw Errors.closed("session");
    }
  }

  private boolean hasWork() {
    return sendWindow.hasTransactedSends() || acknowledgements.hasUnacked();
  }

  /** Whether the session is open on the current transport, so that its frames may be written. */
  boolean isReady() {
    return ready;
  }

  /** Returns whether the session is ready. If not, registers this thread to be woken. */
  boolean isReadyOrAddWaiter() throws JMSException {
    if (ready) {
      return true;
    }
    checkOpen();
    client.checkAlive();
    client.changes.addWaiter();
    return false;
  }

  /** Waits until the session is ready, writes a request under the lock, and awaits the answer. */
  @Nullable ManagerFrame call(CallTimeout timeout, Supplier<PendingRequest> action)
      throws JMSException {
    PendingRequest request = null;
    while (request == null) {
      synchronized (client.lock) {
        if (isReadyOrAddWaiter()) {
          request = action.get();
          continue;
        }
      }
      timeout.park(false);
    }
    return client.await(request);
  }

  /**
   * Opens a new session. A refusal ends the session, and the caller reports it.
   *
   * @return null if the open cannot be refused, which saves a round trip
   */
  @Nullable PendingRequest open() {
    if (client.sessions.size() > OpenSession.NEVER_REFUSED) {
      return writeOpen(why -> client.sessions.remove(this));
    }
    client.writeUnflushed(new OpenSession(number, NO_REQUEST, key));
    lastWelcome = client.welcome();
    ready = true;
    return null;
  }

  /** Reopens after a reconnection. New sends wait for the answer, so that resends stay in order. */
  void reopen() {
    if (!closed) {
      writeOpen(this::refusedAtReopening);
    }
  }

  private PendingRequest writeOpen(Consumer<Refusal> onRefusal) {
    PendingRequest request =
        client.requests.open(
            answered -> {
              if (answered.answer() instanceof Refused refused) {
                onRefusal.accept(refused.refusal());
              } else if (answered.answer() instanceof Resumed resumed) {
                resume(resumed);
              }
            });
    client.write(new OpenSession(number, request.number, key));
    return request;
  }

  private void resume(Resumed resumed) {
    if (closed) {
      // Only now is it known that the queue manager has a session to close.
      client.write(new CloseSession(number, NO_REQUEST));
    } else {
      Welcome now = client.welcome();
      sendWindow.resume(resumed, Objects.requireNonNullElse(lastWelcome, now), now);
      lastWelcome = now;
      resumptions++;
      ready = true;
      consumers.resume();
      client.changes.wakeAll();
    }
    client.flush(false);
  }

  private void refusedAtReopening(Refusal why) {
    if (why.reason().category() != Reason.Category.RESOURCE) {
      client.fail(why);
      return;
    }
    client.warnOfRetry("A session", why);
    int disconnectsThen = disconnects;
    client.schedule(
        () -> {
          if (disconnects == disconnectsThen) {
            reopen();
          }
        },
        ClientConnection.RETRY_MS);
  }

  /** Fails the sends and commit in flight, unless the session resumes in time. */
  private void limitOutcomeWait() {
    int resumptionsThen = resumptions;
    int limitMs = client.settings().outcomeTimeoutMs();
    client.schedule(
        () -> {
          if (resumptions == resumptionsThen) {
            sendWindow.abandon(
                Reason.CONNECTION_BROKEN.because(
                    "%s was not available for %s ms (four times the option callTimeoutMs)"
                        .formatted(client.settings(), limitMs)));
          }
        },
        limitMs);
  }

  void transportLost() {
    if (ready && client.isAlive() && sendWindow.hasInFlight()) {
      limitOutcomeWait();
    }
    disconnects++;
    ready = false;
    rollbackOnly |= association.isInBranch() || (isTransacted() && hasWork());
    sendWindow.transportLost();
    acknowledgements.transportLost();
    currentDelivery.transportLost();
    consumers.transportLost();
  }

  /** Fails the calls in flight, because the connection has ended for good. */
  void abandon(Refusal why) {
    sendWindow.abandon(why);
    consumers.stateChanged();
  }
}
