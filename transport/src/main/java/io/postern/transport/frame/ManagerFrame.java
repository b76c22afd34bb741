package io.postern.transport.frame;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.message.Envelope;
import java.util.List;
import java.util.UUID;

/** What the queue manager tells a client. */
public sealed interface ManagerFrame extends Frame {
  /** The request that this answers, if any. */
  default int request() {
    return NO_REQUEST;
  }

  /**
   * The connection is open.
   *
   * @param incarnation changes only if the queue manager is created anew
   * @param bootId changes at each start, which loses all that was not persistent
   * @param version the protocol version of this transport
   * @param nowMs the queue manager's clock; not sent in version 1
   */
  record Welcome(
      int request, String manager, UUID incarnation, UUID bootId, int version, long nowMs)
      implements ManagerFrame {
    /** Whether the frames of this transport carry the queue manager's time. */
    public boolean hasClock() {
      return version >= CLOCK_VERSION;
    }

    /** Whether both ends know this type of frame. An older end closes a transport that has one. */
    public boolean supports(FrameType type) {
      return version >= type.sinceVersion();
    }
  }

  /**
   * A replica's first answer to a Hello, before the login is checked. A {@link Welcome} follows
   * only from the leader, which also sends this whenever the replicas change.
   *
   * @param leader its address, as {@code host:port}, or empty during an election
   * @param replicas the addresses of all of them
   */
  record Replicas(String leader, List<String> replicas) implements ManagerFrame {
    /** A leader sends heartbeats at least this often, so that its loss is soon noticed. */
    public static final int HEARTBEAT_MS = 1000;
  }

  /** The request succeeded, and whatever it changed is on disk. */
  record Done(int request) implements ManagerFrame {}

  /** The request changed nothing. Without a request number, it says why the transport closes. */
  record Refused(int request, Reason reason, String text) implements ManagerFrame {
    public static Refused of(int request, Refusal refusal) {
      return new Refused(request, refusal.reason(), refusal.text());
    }

    public Refusal refusal() {
      return reason.because(text);
    }
  }

  /**
   * The destination exists. This holds until a {@link RoutesInvalidated}.
   *
   * @param maxAsyncLength the longest message that is guaranteed room and may be sent
   *     asynchronously, or -1 if any send may be refused
   * @param persistent the default of the destination
   * @param priority the default of the destination
   */
  record Checked(int request, int maxAsyncLength, boolean persistent, int priority)
      implements ManagerFrame {}

  /** Definitions or free space changed: the client must drop every cached {@link Checked}. */
  record RoutesInvalidated() implements ManagerFrame {}

  /**
   * A message for a consumer or a browser.
   *
   * @param tag counts the deliveries of the consumer from one
   * @param count one, or more if the message may have been seen before
   * @param durable whether its acknowledgement goes to disk, and so is worth waiting for
   */
  record Deliver(int session, int consumer, long tag, int count, boolean durable, Envelope message)
      implements ManagerFrame {}

  /**
   * The consumer will get no more, because its queue is gone or closed to it. The client still
   * closes it.
   */
  record ConsumerEnded(int session, int consumer, Reason reason, String text)
      implements ManagerFrame {}

  /**
   * Gets have been disabled on a consumer's queue, or enabled again. The consumer stays open.
   *
   * @param text names the object that disables them; empty once none does
   */
  record Inhibited(int session, int consumer, String text) implements ManagerFrame {}

  /**
   * A session's deduplication state. No send or commit after {@code lastSequence} took durable
   * effect. Each one up to it did, except that those up to {@code lastRefused} may have been
   * refused.
   *
   * @param known false if the queue manager has no record of the session: the session did nothing
   *     durable, or was disconnected for over a day
   */
  record Resumed(int request, long lastSequence, long lastRefused, boolean known)
      implements ManagerFrame {}

  /** The outcome of an XA step, as a code of {@code XAResource} or {@code XAException}. */
  record XaResult(int request, int code) implements ManagerFrame {}

  /** The XA branches that are prepared or were completed by an operator. */
  record Prepared(int request, List<BranchId> branches) implements ManagerFrame {}

  /** What an MQSC script printed, and how many of its commands failed. */
  record Transcript(int request, String text, int failures) implements ManagerFrame {}

  /** A process definition, as it is stored now. */
  record ProcessAttributes(
      int request,
      String applicationType,
      String applicationId,
      String userData,
      String environmentData)
      implements ManagerFrame {}

  /** A table, row after row. */
  record StatusTable(int request, List<String> columns, List<String> cells)
      implements ManagerFrame {}

  /**
   * A local queue's BOQNAME and its queue manager's DEADQ. Either may be empty.
   *
   * @param backoutThreshold its BOTHRESH, or zero if that is the default
   */
  record DisposalQueues(
      int request, String backoutQueue, String deadLetterQueue, int backoutThreshold)
      implements ManagerFrame {}

  /** The queue manager's clock, in milliseconds since 1970. */
  record Time(int request, long nowMs) implements ManagerFrame {}

  /** A page of messages. */
  record Listed(int request, MessagePage page) implements ManagerFrame {}

  /** A message that stays on its queue. */
  record WholeMessage(int request, Envelope message) implements ManagerFrame {}

  /** What an action on messages did, or would do. */
  record Acted(int request, ActionResult result) implements ManagerFrame {}

  /**
   * How far an import has come. If that is short of the request's end, repeating the request gives
   * the refusal.
   *
   * @param added how many messages this request put
   * @param total how many of the file's messages the queue has had, over all requests
   */
  record Imported(int request, int added, long total) implements ManagerFrame {}
}
