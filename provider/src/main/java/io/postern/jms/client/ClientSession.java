package io.postern.jms.client;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Resumed;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.frame.Mark;
import io.postern.transport.frame.Outcome;
import io.postern.transport.frame.SessionFrame.CloseSession;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.frame.SessionFrame.Settle;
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
 * A session as the protocol sees it: its units of work, and its way back after a lost link. Any
 * thread may call it; the connection's monitor guards it.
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

  /** Whether a lost link took part of the current transaction with it. */
  boolean rollbackOnly;

  private final UUID key = UUID.randomUUID();
  private final AtomicLong messageCount = new AtomicLong();
  private @Nullable Welcome lastWelcome;
  private boolean ready;
  private boolean closed;

  /** Counts the lost links, so that a timer can tell whether it is still for the present one. */
  private int disconnects;

  /** Counts the times that it has resumed. */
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

  /** Commits, or throws to say that it did not or that nobody knows. */
  public void commit() throws JMSException {
    PendingRequest request = null;

    synchronized (client.lock) {
      checkOpen();
      if (!rollbackOnly) {
        if (!hasWork()) {
          client.checkAlive();
          return;
        }
        List<Mark> taken = acknowledgements.takeAckPositions();
        sendWindow.endTransaction();
        request = sendWindow.openCommit();
        client.write(new Settle(number, request.number, request.sequence, Outcome.COMMIT, taken));
      }
    }
    if (request == null) {
      rollback();
      throw Errors.of(SendWindow.rolledBack());
    }
    if (client.await(request) instanceof Refused refusal) {
      synchronized (client.lock) {
        consumers.releaseAll(); // So that what has come back is ahead of what was prefetched.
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

  /** Null if there is nothing to roll back, as after a lost link, which has done so already. */
  @Nullable PendingRequest beginRollback() {
    rollbackOnly = false;
    acknowledgements.sendAutomatic();
    currentDelivery.markUnacked();
    currentDelivery.markAdoptedUnacked();
    if (closed || !hasWork()) {
      return null;
    }
    List<Mark> taken = acknowledgements.takeAckPositions();
    consumers.releaseAll();
    sendWindow.endTransaction();
    PendingRequest request = client.requests.open();
    client.write(new Settle(number, request.number, 0, Outcome.ROLLBACK, taken));
    return request;
  }

  /**
   * Acknowledges all that was handed over, and waits until that is on disk.
   *
   * @param epoch what {@link CurrentDelivery#epoch} was for the message that the application names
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

  /** Whether frames may be written for it. */
  boolean isReady() {
    return ready;
  }

  /** Says whether it is ready; if it is not, enlists the thread to hear when it may be. */
  boolean isReadyOrAddWaiter() throws JMSException {
    if (ready) {
      return true;
    }
    checkOpen();
    client.checkAlive();
    client.changes.addWaiter();
    return false;
  }

  /** Waits for a link, runs an action under the monitor, and awaits the request it made. */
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
   * Opens it for the first time. A refusal is the caller's to report, and ends the session.
   *
   * @return null if it cannot be refused, which spares a round trip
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

  /** Nothing else is written until the answer, so repeated sends keep their place in line. */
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
    if (why.reason().kind() != Reason.Kind.RESOURCE) {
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

  /** Ends the wait of the calls in flight, unless the session has resumed by then. */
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

  /** No link will come. */
  void abandon(Refusal why) {
    sendWindow.abandon(why);
    consumers.stateChanged();
  }
}
