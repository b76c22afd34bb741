package io.postern.jms.client.protocol;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.transport.Plural;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.SessionFrame.Drain;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.message.Envelope;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** A session's sends and commit that the queue manager has not yet confirmed, up to a bound. */
public final class SendWindow {
  private static final int WINDOW_BYTES = 2 * 1024 * 1024;
  private static final int CHECKPOINT_BYTES = WINDOW_BYTES / 8;

  /** Added to each message's size, so that the window bounds their number too. */
  private static final int OVERHEAD_BYTES = 128;

  /** Transacted sends are invisible until the commit, so they are flushed in such batches. */
  private static final int TRANSACTED_BATCH_BYTES = 32 * 1024;

  /** An unused consumer id. Draining it does nothing, but the answer confirms all earlier sends. */
  private static final int BARRIER = 0;

  private final int session;
  private final Outbound outbound;
  private final Environment environment;
  private final Runnable onRoom;
  private final Deque<Send> unconfirmed = new ArrayDeque<>();

  /** The refusal that closed the transport, until resumption shows which session caused it. */
  private @Nullable Refusal disconnectCause;

  /** The failure of sends that had already returned, kept until the application is told. */
  private @Nullable Refusal unreported;

  private long sequence;
  private long commitSequence;
  private int commitRequest;
  private long unconfirmedBytes;
  private int bytesSinceRequest;
  private int bytesSinceFlush;
  private boolean transactedSends;

  /** What became of a commit whose answer was lost. */
  public enum CommitOutcome {
    TOOK_EFFECT,
    NO_EFFECT,
    UNKNOWN
  }

  /** Makes the frame of a local or a one-phase commit. */
  interface CommitFrame {
    Frame of(int request, long sequence);
  }

  SendWindow(int session, Outbound outbound, Environment environment, Runnable onRoom) {
    this.session = session;
    this.outbound = outbound;
    this.environment = environment;
    this.onRoom = onRoom;
  }

  boolean hasRoom() {
    return unconfirmedBytes < WINDOW_BYTES;
  }

  /** Whether a send or a commit is unconfirmed. */
  public boolean hasInFlight() {
    return !unconfirmed.isEmpty() || commitRequest != NO_REQUEST;
  }

  Request write(Envelope message, boolean transacted, boolean wantsAnswer) {
    sequence++;
    transactedSends |= transacted;
    if (wantsAnswer || (message.persistent() && !transacted)) {
      return confirming(
          outbound.askLasting(
              request -> hold(new Send(session, request, sequence, transacted, message))));
    }
    Send send = hold(new Send(session, NO_REQUEST, sequence, transacted, message));
    bytesSinceRequest += cost(send);
    bytesSinceFlush += cost(send);
    if (transacted && bytesSinceFlush < TRANSACTED_BATCH_BYTES) {
      outbound.writeLazily(send);
    } else {
      bytesSinceFlush = 0;
      outbound.write(send);
    }
    if (bytesSinceRequest >= CHECKPOINT_BYTES) {
      checkpoint();
    }
    return Request.NONE;
  }

  private Send hold(Send send) {
    unconfirmed.add(send);
    unconfirmedBytes += cost(send);
    return send;
  }

  private static int cost(Send send) {
    return send.message().size() + OVERHEAD_BYTES;
  }

  private void checkpoint() {
    confirming(outbound.ask(request -> new Drain(session, request, BARRIER)));
  }

  /** Writes a commit, which takes the next sequence number. */
  Request commit(CommitFrame frame) {
    commitSequence = ++sequence;
    Request commit =
        outbound.askLasting(
            request -> {
              commitRequest = request;
              return frame.of(request, commitSequence);
            });
    return confirming(commit).then(request -> commitRequest = NO_REQUEST);
  }

  /** A session's answers come in order, so this request's answer confirms every earlier send. */
  private Request confirming(Request latest) {
    long last = sequence;
    bytesSinceRequest = 0;
    bytesSinceFlush = 0;
    return latest.on(ManagerFrame.class, answer -> confirmThrough(last));
  }

  private void confirmThrough(long last) {
    while (!unconfirmed.isEmpty() && unconfirmed.getFirst().sequence() <= last) {
      unconfirmedBytes -= cost(unconfirmed.removeFirst());
    }
    if (hasRoom()) {
      onRoom.run();
    }
  }

  boolean hasTransactedSends() {
    return transactedSends;
  }

  void endTransaction() {
    transactedSends = false;
  }

  void transportLost(Refusal why) {
    if (why.reason().category() != Reason.Category.CONNECTION) {
      disconnectCause = why;
    }
    endTransaction();
    onRoom.run(); // Senders that wait for room must wait for the session instead.
  }

  /** Whether the queue manager said that a refusal made it close the transport. */
  public boolean wasCutOff() {
    return disconnectCause != null;
  }

  /** Empties the window. Each send is then to be confirmed, failed or resent. */
  public List<Send> takeUnconfirmed() {
    List<Send> sends = List.copyOf(unconfirmed);
    confirmThrough(sequence);
    return sends;
  }

  public void confirm(Send send) {
    outbound.answer(new Done(send.request()));
  }

  /** Writes sends again under their old sequence numbers, so that none takes effect twice. */
  public void resend(List<Send> sends) {
    sends.forEach(send -> outbound.write(hold(send)));
    if (!sends.isEmpty()) {
      checkpoint();
    }
  }

  /**
   * Fails sends whose outcome is unknown.
   *
   * @param refused whether one that had already returned is known to have been refused
   */
  public void fail(List<Send> sends, String cause, boolean refused) {
    if (refused && disconnectCause == null) {
      disconnectCause =
          Reason.CONNECTION_BROKEN.because(
              "The cause was lost with the connection. See the queue manager's log");
    }
    int returned = 0;
    for (Send send : sends) {
      if (send.transacted()) {
        outbound.answer(Refused.of(send.request(), rolledBack()));
      } else if (send.request() == NO_REQUEST) {
        returned++;
      } else {
        outbound.answer(
            unknown(send.request(), "the message " + send.message().id() + " was sent", cause));
      }
    }
    if (returned > 0) {
      environment.warn(
          "Up to {} may have been lost. {}", Plural.of(returned, "non-persistent message"), cause);
      if (disconnectCause != null) {
        String text =
            "Up to %s of this session may have been refused, and this call sent nothing. %s";
        unreported =
            disconnectCause
                .reason()
                .because(
                    text.formatted(
                        Plural.of(returned, "earlier non-persistent message"),
                        disconnectCause.text()));
      }
    }
    disconnectCause = null;
  }

  /** Answers the commit in flight, if any, by the outcome of its sequence number. */
  public void resolveCommit(LongFunction<CommitOutcome> outcomeOf, String causeIfUnknown) {
    outbound.answer(
        switch (outcomeOf.apply(commitSequence)) {
          case TOOK_EFFECT -> new Done(commitRequest);
          case NO_EFFECT -> Refused.of(commitRequest, rolledBack());
          case UNKNOWN -> unknown(commitRequest, "the transaction committed", causeIfUnknown);
        });
  }

  /** Fails every send and commit in flight, since their outcome cannot be learnt. */
  public void abandon(Refusal why) {
    fail(takeUnconfirmed(), why.text(), false);
    resolveCommit(commit -> CommitOutcome.UNKNOWN, why.text());
  }

  /** Throws, once, if the queue manager has refused sends that had already returned. */
  public void reportRefusal() {
    Refusal refusal = unreported;
    if (refusal != null) {
      unreported = null;
      throw refusal;
    }
  }

  static Refusal rolledBack() {
    return Reason.BACKED_OUT.because(
        "The transaction was rolled back, because the connection was lost. Run it again");
  }

  private static Refused unknown(int request, String question, String cause) {
    String text =
        "The connection was lost, and it is unknown whether %s; find out before repeating it. %s";
    return new Refused(request, Reason.CALL_INTERRUPTED, text.formatted(question, cause));
  }
}
