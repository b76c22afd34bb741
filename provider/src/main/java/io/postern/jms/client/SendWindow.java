package io.postern.jms.client;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Resumed;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.frame.SessionFrame.Drain;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.message.Envelope;
import jakarta.jms.JMSException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A session's sends that the queue manager has not yet confirmed. It bounds their size, and resends
 * or fails them after a reconnection. The connection's lock guards it.
 */
public final class SendWindow {
  private static final Logger LOG = LoggerFactory.getLogger(SendWindow.class);

  private static final int WINDOW_BYTES = 2 * 1024 * 1024;
  private static final int CHECKPOINT_BYTES = WINDOW_BYTES / 8;

  /** Added to each message's size, so that the window bounds their number too. */
  private static final int OVERHEAD_BYTES = 128;

  /** Transacted sends are invisible until the commit, so they are flushed in such batches. */
  private static final int TRANSACTED_BATCH_BYTES = 32 * 1024;

  /** A send that follows the last one this closely is part of a stream. */
  private static final long STREAM_GAP_NS = 100_000;

  /** An unused consumer id. Draining it does nothing, but the answer confirms all earlier sends. */
  private static final int BARRIER = 0;

  private final ClientSession session;
  private final ClientConnection client;
  private final Signal spaceAvailable;
  private final Deque<Send> unconfirmed = new ArrayDeque<>();
  private final Consumer<PendingRequest> confirm = this::confirm;
  private @Nullable PendingRequest commit;

  /** The refusal that closed the transport, until resumption shows which session caused it. */
  private @Nullable Refusal disconnectCause;

  /** The failure of sends that had already returned, kept until the application is told. */
  private volatile @Nullable Refusal unreported;

  private long sequence;
  private long unconfirmedBytes;
  private int bytesSinceRequest;
  private int bytesSinceFlush;
  private boolean transactedSends;
  private long lastSendNs;
  private boolean waitedSinceSend = true;

  SendWindow(ClientSession session) {
    this.session = session;
    client = session.client;
    spaceAvailable = new Signal(client.lock);
  }

  /**
   * Sends a message, and waits for the answer if it needs one.
   *
   * @param branch the result of {@link XaAssociation#beginCall} at the start of the send
   * @param prevalidated whether the cached check of the destination allows a send with no answer
   */
  public void send(Envelope message, @Nullable BranchId branch, boolean prevalidated)
      throws JMSException {
    PendingRequest request = enqueue(message, branch, !prevalidated);
    if (request != null) {
      client.flush(true);
      request.awaitSuccess();
    } else {
      flushAsync();
    }
  }

  /** Sends a message, and leaves the waiting to the caller. */
  public PendingRequest sendAsynchronously(Envelope message, @Nullable BranchId branch)
      throws JMSException {
    PendingRequest request = Objects.requireNonNull(enqueue(message, branch, true));
    flushAsync();
    return request;
  }

  /** An isolated send is flushed at once. Sends in a stream share a system call. */
  private void flushAsync() {
    long nowNs = System.nanoTime();
    boolean isolated = waitedSinceSend || nowNs - lastSendNs > STREAM_GAP_NS;
    waitedSinceSend = false;
    client.flush(isolated || session.isTransacted());
    lastSendNs = isolated ? System.nanoTime() : nowNs;
  }

  /** After a wait for a message, as in request and reply, the next send is flushed at once. */
  void sessionWaited() {
    waitedSinceSend = true;
  }

  private @Nullable PendingRequest enqueue(
      Envelope message, @Nullable BranchId branch, boolean wantsAnswer) throws JMSException {

    CallTimeout timeout = null;
    while (true) {
      boolean ready;
      synchronized (client.lock) {
        session.association.checkStillIn(branch);
        reportRefusal();
        ready = session.isReadyOrAddWaiter();
        if (ready && unconfirmedBytes < WINDOW_BYTES) {
          return write(message, wantsAnswer);
        }
        spaceAvailable.addWaiter();
      }
      client.flush(true);
      timeout = timeout == null ? new CallTimeout(client) : timeout;
      timeout.park(ready);
    }
  }

  /** Wakes senders that wait for window space, so that they wait under the call timeout instead. */
  void transportLost() {
    endTransaction();
    spaceAvailable.wakeAll();
  }

  void disconnectCause(Refusal why) {
    disconnectCause = why;
  }

  /** Throws, once, if the queue manager has refused sends that had already returned. */
  public void reportRefusal() throws JMSException {
    Refusal refusal = unreported;
    if (refusal != null) {
      unreported = null;
      throw Errors.of(refusal);
    }
  }

  /** Whether a send or a commit is unconfirmed. */
  boolean hasInFlight() {
    return !unconfirmed.isEmpty() || (commit != null && commit.answer() == null);
  }

  private @Nullable PendingRequest write(Envelope message, boolean wantsAnswer) {
    boolean transacted = session.isTransacted();
    sequence++;
    PendingRequest request = null;
    if (wantsAnswer || (message.persistent() && !transacted)) {
      request = openRequest();
      request.survivesReconnect = true;
    }
    int number = request == null ? NO_REQUEST : request.number;
    Send send = new Send(session.number, number, sequence, transacted, message);
    int cost = cost(send);
    unconfirmed.add(send);
    unconfirmedBytes += cost;
    transactedSends |= transacted;
    if (transacted && request == null && bytesSinceFlush + cost < TRANSACTED_BATCH_BYTES) {
      bytesSinceFlush += cost;
      client.writeUnflushed(send);
    } else {
      bytesSinceFlush = 0;
      client.write(send);
    }
    if (request == null) {
      bytesSinceRequest += cost;
    }
    if (bytesSinceRequest >= CHECKPOINT_BYTES) {
      checkpoint();
    }
    return request;
  }

  private static int cost(Send send) {
    return send.message().size() + OVERHEAD_BYTES;
  }

  private void checkpoint() {
    client.write(new Drain(session.number, openRequest().number, BARRIER));
  }

  /** A session's answers come in order, so this request's answer confirms every earlier send. */
  private PendingRequest openRequest() {
    PendingRequest request = client.requests.open(confirm);
    request.sequence = sequence;
    bytesSinceRequest = 0;
    return request;
  }

  /**
   * The request for a commit, which has the next sequence and is resolved after a lost transport.
   */
  PendingRequest openCommit() {
    sequence++;
    commit = openRequest();
    commit.survivesReconnect = true;
    return commit;
  }

  boolean hasTransactedSends() {
    return transactedSends;
  }

  void endTransaction() {
    transactedSends = false;
  }

  private void confirm(PendingRequest answered) {
    confirmThrough(answered.sequence);
  }

  void confirmAll() {
    confirmThrough(sequence);
  }

  private void confirmThrough(long last) {
    while (!unconfirmed.isEmpty() && unconfirmed.getFirst().sequence() <= last) {
      unconfirmedBytes -= cost(unconfirmed.removeFirst());
    }
    if (unconfirmedBytes < WINDOW_BYTES) {
      spaceAvailable.wakeAll();
    }
  }

  private List<Send> takeUnconfirmed() {
    List<Send> sends = List.copyOf(unconfirmed);
    confirmAll();
    return sends;
  }

  /** Confirms, resends or fails what was in flight to {@code before} at the disconnection. */
  void resume(Resumed resumed, Welcome before, Welcome now) {
    if (!before.incarnation().equals(now.incarnation())) {
      abandon(Reason.CONNECTION_BROKEN.because("The queue manager is not the one it was"));
      return;
    }
    boolean restarted = !before.bootId().equals(now.bootId());
    List<Send> resends = new ArrayList<>();
    List<Send> inDoubt = new ArrayList<>();
    boolean refused = false;
    for (Send send : takeUnconfirmed()) {
      boolean async = send.request() == NO_REQUEST;
      if (send.transacted()) {
        succeed(send.request()); // The commit reports the failure.
      } else if (send.sequence() <= resumed.lastRefused()) {
        inDoubt.add(send);
        refused = async && send.sequence() == resumed.lastRefused();
      } else if (send.sequence() <= resumed.lastSequence()) {
        succeed(send.request());
      } else if (refused && async && disconnectCause != null) {
        inDoubt.add(send); // A resend would be refused too, and disconnect again.
      } else if (restarted && !send.message().persistent()) {
        inDoubt.add(send); // It may have been delivered, and must not come twice.
      } else {
        resends.add(send);
      }
    }
    if (refused && disconnectCause == null) {
      disconnectCause =
          Reason.CONNECTION_BROKEN.because(
              "The cause was lost with the connection. See the queue manager's log");
    }
    failSends(inDoubt, "The queue manager cannot tell");
    resolveCommit(resumed);
    for (Send send : resends) {
      unconfirmed.add(send);
      unconfirmedBytes += cost(send);
      client.write(send);
    }
    if (!resends.isEmpty()) {
      checkpoint();
    }
  }

  private void resolveCommit(Resumed resumed) {
    if (commit == null) {
      return;
    }

    if (commit.sequence > resumed.lastSequence() || commit.sequence == resumed.lastRefused()) {
      client.requests.answer(Refused.of(commit.number, rolledBack()));
    } else if (commit.sequence > resumed.lastRefused()) {
      succeed(commit.number);
    } else {
      failAsUnknown(commit.number, "the transaction committed", "The queue manager cannot tell");
    }
    commit = null;
  }

  static Refusal rolledBack() {
    return Reason.BACKED_OUT.because(
        "The transaction was rolled back, because the connection was lost. Run it again");
  }

  /** Fails every send and commit in flight, since their outcome cannot be learnt. */
  void abandon(Refusal why) {
    failSends(takeUnconfirmed(), why.text());
    if (commit != null) {
      failAsUnknown(commit.number, "the transaction committed", why.text());
      commit = null;
    }
  }

  private void failSends(List<Send> sends, String cause) {
    int async = 0;
    for (Send send : sends) {
      if (send.transacted()) {
        client.requests.answer(Refused.of(send.request(), rolledBack()));
      } else if (send.request() == NO_REQUEST) {
        async++;
      } else {
        failAsUnknown(send.request(), "the message " + send.message().id() + " was sent", cause);
      }
    }
    if (async > 0) {
      LOG.warn("Up to {} non-persistent messages may have been lost. {}", async, cause);
      if (disconnectCause != null) {
        unreported =
            disconnectCause
                .reason()
                .because(
                    "Up to %s earlier non-persistent messages of this session may have been refused, and this call sent nothing. %s"
                        .formatted(async, disconnectCause.text()));
      }
    }
    disconnectCause = null;
  }

  private void succeed(int request) {
    client.requests.answer(new Done(request));
  }

  private void failAsUnknown(int request, String question, String cause) {
    String text =
        "The connection was lost, and it is unknown whether %s; find out before repeating it. %s"
            .formatted(question, cause);
    client.requests.answer(new Refused(request, Reason.CALL_INTERRUPTED, text));
  }
}
