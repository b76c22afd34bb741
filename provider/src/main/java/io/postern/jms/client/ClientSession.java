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

  final Client client;
  final int number;
  final Outbox outbox;
  final Acknowledgements acknowledgements;
  final Intake intake;
  final Hand hand;
  final Association association = new Association(this);
  Settlement settlement;

  /** Whether a lost link took part of the current transaction with it. */
  boolean doomed;

  private final UUID key = UUID.randomUUID();
  private final AtomicLong messageCount = new AtomicLong();
  private @Nullable Welcome servedBy;
  private boolean ready;
  private boolean closed;

  /** Counts the lost links, so that a timer can tell whether it is still for the present one. */
  private int losses;

  /** Counts the times that it has resumed. */
  private int resumptions;

  ClientSession(Client client, Settlement settlement) {
    this.client = client;
    this.settlement = settlement;
    number = client.nextNumber();
    outbox = new Outbox(this);
    acknowledgements = new Acknowledgements(this);
    hand = new Hand(this);
    intake = new Intake(this);
  }

  public Outbox outbox() {
    return outbox;
  }

  public Intake intake() {
    return intake;
  }

  public Hand hand() {
    return hand;
  }

  public MessageId nextMessageId() {
    return MessageId.of(key, messageCount.incrementAndGet());
  }

  public boolean isTransacted() {
    return settlement == Settlement.TRANSACTED;
  }

  public Association association() {
    return association;
  }

  /** Commits, or throws to say that it did not or that nobody knows. */
  public void commit() throws JMSException {
    Request request = null;

    synchronized (client.monitor) {
      checkOpen();
      if (!doomed) {
        if (!hasWork()) {
          client.checkAlive();
          return;
        }
        List<Mark> taken = acknowledgements.collect();
        outbox.endTransaction();
        request = outbox.openCommit();
        client.write(new Settle(number, request.number, request.sequence, Outcome.COMMIT, taken));
      }
    }
    if (request == null) {
      rollback();
      throw Errors.of(Outbox.rolledBack());
    }
    if (client.await(request) instanceof Refused refusal) {
      synchronized (client.monitor) {
        intake.recallAll(); // So that what has come back is ahead of what was prefetched.
      }
      client.flush(true);
      throw Errors.of(refusal.refusal());
    }
  }

  /** Drops transacted sends and has all that is unacknowledged delivered again, in order. */
  public void rollback() {
    Request request;
    synchronized (client.monitor) {
      request = beginRollback();
    }
    client.await(request);
  }

  /** Null if there is nothing to roll back, as after a lost link, which has done so already. */
  @Nullable Request beginRollback() {
    doomed = false;
    acknowledgements.sendAutomatic();
    hand.owe();
    hand.oweAdopted();
    if (closed || !hasWork()) {
      return null;
    }
    List<Mark> taken = acknowledgements.collect();
    intake.recallAll();
    outbox.endTransaction();
    Request request = client.requests.open();
    client.write(new Settle(number, request.number, 0, Outcome.ROLLBACK, taken));
    return request;
  }

  /**
   * Acknowledges all that was handed over, and waits until that is on disk.
   *
   * @param era what {@link Hand#era} was for the message that the application names
   */
  public void acknowledge(int era) throws JMSException {
    Request request;
    synchronized (client.monitor) {
      checkOpen();
      if (era != acknowledgements.era()) {
        throw new IllegalStateException(
            "The connection was lost before this acknowledgement, so the messages will come again",
            Integer.toString(Reason.CONNECTION_BROKEN.code()));
      }
      if (!acknowledgements.areOwed()) {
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
    Request request = null;
    synchronized (client.monitor) {
      if (closed) {
        return;
      }
      intake.detachAll();
      if (ready) {
        request = client.requests.open(asked -> outbox.confirmAll());
        client.write(new CloseSession(number, request.number));
      }
      closed = true;
      ready = false;
      client.changes.raise();
    }
    client.await(request);
    synchronized (client.monitor) {
      client.sessions.remove(this);
      outbox.abandon(Reason.CONNECTION_BROKEN.because("The session was closed during an outage"));
    }
  }

  /** Another thread may close the session at any time, and no frame may follow that. */
  private void checkOpen() throws JMSException {
    if (closed) {
      throw Errors.closed("session");
    }
  }

  private boolean hasWork() {
    return outbox.hasTransactedSends() || acknowledgements.areOwed();
  }

  /** Whether frames may be written for it. */
  boolean isReady() {
    return ready;
  }

  /** Says whether it is ready; if it is not, enlists the thread to hear when it may be. */
  boolean isReadyOrEnlists() throws JMSException {
    if (ready) {
      return true;
    }
    checkOpen();
    client.checkAlive();
    client.changes.enlist();
    return false;
  }

  /** Waits for a link, runs an action under the monitor, and awaits the request it made. */
  @Nullable ManagerFrame ask(CallTimeout timeout, Supplier<Request> action) throws JMSException {
    Request request = null;
    while (request == null) {
      synchronized (client.monitor) {
        if (isReadyOrEnlists()) {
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
  @Nullable Request open() {
    if (client.sessions.size() > OpenSession.NEVER_REFUSED) {
      return writeOpen(why -> client.sessions.remove(this));
    }
    client.writeQuietly(new OpenSession(number, NO_REQUEST, key));
    servedBy = client.welcome();
    ready = true;
    return null;
  }

  /** Nothing else is written until the answer, so repeated sends keep their place in line. */
  void reopen() {
    if (!closed) {
      writeOpen(this::refusedAtReopening);
    }
  }

  private Request writeOpen(Consumer<Refusal> onRefusal) {
    Request request =
        client.requests.open(
            asked -> {
              if (asked.answer() instanceof Refused refused) {
                onRefusal.accept(refused.refusal());
              } else if (asked.answer() instanceof Resumed resumed) {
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
      outbox.resume(resumed, Objects.requireNonNullElse(servedBy, now), now);
      servedBy = now;
      resumptions++;
      ready = true;
      intake.resume();
      client.changes.raise();
    }
    client.flush(false);
  }

  private void refusedAtReopening(Refusal why) {
    if (why.reason().kind() != Reason.Kind.RESOURCE) {
      client.fail(why);
      return;
    }
    client.warnOfRetry("A session", why);
    int lossesThen = losses;
    client.later(
        () -> {
          if (losses == lossesThen) {
            reopen();
          }
        },
        Client.RETRY_MS);
  }

  /** Ends the wait of the calls in flight, unless the session has resumed by then. */
  private void limitOutcomeWait() {
    int resumptionsThen = resumptions;
    int limitMs = client.settings().outcomeTimeoutMs();
    client.later(
        () -> {
          if (resumptions == resumptionsThen) {
            outbox.abandon(
                Reason.CONNECTION_BROKEN.because(
                    "%s was not available for %s ms (four times the option callTimeoutMs)"
                        .formatted(client.settings(), limitMs)));
          }
        },
        limitMs);
  }

  void linkLost() {
    if (ready && client.isAlive() && outbox.hasInFlight()) {
      limitOutcomeWait();
    }
    losses++;
    ready = false;
    doomed |= association.isInBranch() || (isTransacted() && hasWork());
    outbox.linkLost();
    acknowledgements.linkLost();
    hand.linkLost();
    intake.linkLost();
  }

  /** No link will come. */
  void abandon(Refusal why) {
    outbox.abandon(why);
    intake.changed();
  }
}
