package io.postern.transport.frame;

import io.postern.transport.message.Envelope;
import java.util.List;
import java.util.UUID;

/**
 * A client's requests for one session. A session's answers and deliveries are sent in order. The
 * client chooses the session ids, and consumer ids that are unique in the connection.
 */
public sealed interface SessionFrame extends Frame {
  /** The sequence number of a send or commit that will never be repeated, and so is not kept. */
  long UNNUMBERED = -1;

  int session();

  default int request() {
    return NO_REQUEST;
  }

  /**
   * Opens a session. If asked, the queue manager answers with {@link ManagerFrame.Resumed}.
   *
   * @param key names the session across reconnections
   */
  record OpenSession(int session, int request, UUID key) implements SessionFrame {
    /** This many sessions of a connection are never refused, so opening them needs no answer. */
    public static final int NEVER_REFUSED = 4;
  }

  /**
   * Rolls back unsettled work and ends the session. Close its consumers first, to report what they
   * received.
   */
  record CloseSession(int session, int request) implements SessionFrame {}

  /**
   * Sends a message to the destination in its descriptor. Without a request number the send is
   * asynchronous: a refusal then makes the transaction rollback-only, or else dead-letters the
   * message.
   *
   * @param sequence grows with each send and commit of the session, so that one that is repeated
   *     after a reconnection takes effect once
   */
  record Send(int session, int request, long sequence, boolean transacted, Envelope message)
      implements SessionFrame {}

  /** Opens a consumer or a browser, with no credit. */
  record OpenConsumer(int session, int request, int consumer, Source source)
      implements SessionFrame {}

  /** Adds credit. A message of any size is delivered while both counts are above zero. */
  record Credit(int session, int consumer, int messages, int bytes) implements SessionFrame {}

  /** Delivers the waiting messages that credit allows, cancels the rest of it, and answers. */
  record Drain(int session, int request, int consumer) implements SessionFrame {}

  /**
   * Cancels a consumer's credit, and requeues its deliveries after {@code taken}. The client
   * discards those, and any that arrive before the answer.
   */
  record Release(int session, int request, AckPosition taken) implements SessionFrame {}

  /**
   * Closes a consumer, and requeues its deliveries after {@code taken}. The earlier ones stay with
   * the session until it settles.
   */
  record CloseConsumer(int session, int request, AckPosition taken) implements SessionFrame {}

  /** Says what became of one delivery. */
  record Notice(int session, AckPosition delivery, DeliveryEvent event) implements SessionFrame {}

  /**
   * Settles the deliveries up to each position in {@code taken}, and those that the session adopted
   * or that closed consumers left.
   */
  record Settle(
      int session, int request, long sequence, SettleAction action, List<AckPosition> taken)
      implements SessionFrame {}

  /**
   * Settles one delivery, in any order. Only for a queue manager that {@link
   * ManagerFrame.Welcome#supports supports} it.
   *
   * @param transacted whether an accept or a reject waits for the session's commit. A release or a
   *     back-out never does.
   * @param reasonCode for the dead-letter header of a rejected message; otherwise zero
   * @param reasonText for the same header; otherwise empty
   */
  record SettleDelivery(
      int session,
      int request,
      AckPosition delivery,
      Outcome outcome,
      boolean transacted,
      int reasonCode,
      String reasonText)
      implements SessionFrame {}

  /**
   * One step of an XA branch; the answer is a {@link ManagerFrame.XaResult}.
   *
   * @param timeoutSeconds read at {@link XaStep#START}; zero for the default
   * @param taken read when the session leaves the branch
   */
  record Xa(
      int session,
      int request,
      long sequence,
      XaStep step,
      BranchId branch,
      int timeoutSeconds,
      List<AckPosition> taken)
      implements SessionFrame {
    public static final int DEFAULT_TIMEOUT_SECONDS = 300;
  }
}
