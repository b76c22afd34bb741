package io.postern.jms.client;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Resumed;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.frame.Mark;
import io.postern.transport.frame.Outcome;
import io.postern.transport.frame.SessionFrame.CloseSession;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.frame.SessionFrame.Settle;
import io.postern.transport.link.Parking;
import io.postern.transport.message.MessageId;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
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
  Settlement settlement;

  /** Whether a lost link took part of the current transaction with it. */
  boolean doomed;

  /** The XA branch that the current transaction is, if it is one. */
  volatile @Nullable BranchId branch;

  private final UUID key = UUID.randomUUID();
  private final AtomicLong messageCount = new AtomicLong();
  private @Nullable Welcome servedBy;
  private boolean ready;
  private boolean closed;
  private volatile BooleanSupplier transactionLost = () -> false;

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

  /**
   * Refuses a send or receive outside any branch while its thread's transaction is lost, which only
   * an application server can tell.
   */
  public void refuseWhile(BooleanSupplier transactionLost) {
    this.transactionLost = transactionLost;
  }

  /**
   * Begins a send or receive, outside the monitor, and returns the branch for {@link
   * #checkStillIn}. A transaction manager gives a transaction up before it ends its branch, so the
   * two checks leave no gap.
   */
  public @Nullable BranchId beginCall() throws JMSException {
    BranchId began = branch;
    if (began == null && transactionLost.getAsBoolean()) {
      throw timedOut();
    }
    return began;
  }

  /** A timeout ends a branch from another thread. A call of that branch must not outlive it. */
  void checkStillIn(@Nullable BranchId began) throws JMSException {
    if (began != null && !began.equals(branch)) {
      throw timedOut();
    }
  }

  private static JMSException timedOut() {
    return Errors.of(
        Reason.BACKED_OUT.because(
            "The transaction has ended, perhaps at its timeout, so the call had no effect. Roll it back"));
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
    client.flush(true);
    request.awaitSuccess();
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
      if (client.isUp()) {
        // Until the session has resumed, the answer says nothing of sends on an earlier link.
        request = client.requests.open(ready ? asked -> outbox.confirmAll() : null);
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

  /** Waits out any outage, runs an action under the monitor, and awaits the request it made. */
  @Nullable ManagerFrame ask(Supplier<Request> action) throws JMSException {
    Request request = null;
    while (request == null) {
      synchronized (client.monitor) {
        if (isReadyOrEnlists()) {
          request = action.get();
          continue;
        }
      }
      client.monitor.parkInterruptibly(Parking.FOREVER);
    }
    return client.await(request);
  }

  void open() {
    client.writeQuietly(new OpenSession(number, NO_REQUEST, key));
    servedBy = client.welcome();
    ready = true;
  }

  /** Nothing else is written until the answer, so repeated sends keep their place in line. */
  void reopen() {
    if (!closed) {
      client.write(new OpenSession(number, client.requests.open(this::resume).number, key));
    }
  }

  private void resume(Request request) {
    if (request.answer() instanceof Refused refused) {
      client.fail(refused.refusal());
    } else if (request.answer() instanceof Resumed resumed && !closed) {
      Welcome now = client.welcome();
      outbox.resume(resumed, Objects.requireNonNullElse(servedBy, now), now);
      servedBy = now;
      ready = true;
      intake.resume();
      client.changes.raise();
      client.flush(false);
    }
  }

  void linkLost() {
    ready = false;
    doomed |= branch != null || (isTransacted() && hasWork());
    outbox.endTransaction();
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
