package io.postern.transport.frame;

import io.netty.buffer.ByteBuf;
import io.postern.transport.Fields;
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

    static Welcome read(ByteBuf in) {
      return new Welcome(
          in.readInt(),
          Fields.readText(in),
          Fields.readUuid(in),
          Fields.readUuid(in),
          in.isReadable() ? in.readInt() : 1,
          in.isReadable() ? in.readLong() : 0);
    }

    @Override
    public FrameType type() {
      return FrameType.WELCOME;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
      Fields.writeText(out, manager);
      Fields.writeUuid(out, incarnation);
      Fields.writeUuid(out, bootId);
      if (hasClock()) {
        out.writeInt(version).writeLong(nowMs);
      }
    }
  }

  /** The request succeeded, and whatever it changed is on disk. */
  record Done(int request) implements ManagerFrame {
    static Done read(ByteBuf in) {
      return new Done(in.readInt());
    }

    @Override
    public FrameType type() {
      return FrameType.DONE;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
    }
  }

  /** The request changed nothing. Without a request number, it says why the transport closes. */
  record Refused(int request, Reason reason, String text) implements ManagerFrame {
    public static Refused of(int request, Refusal refusal) {
      return new Refused(request, refusal.reason(), refusal.text());
    }

    public Refusal refusal() {
      return reason.because(text);
    }

    static Refused read(ByteBuf in) {
      return new Refused(in.readInt(), Reason.of(in.readInt()), Fields.readText(in));
    }

    @Override
    public FrameType type() {
      return FrameType.REFUSED;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
      out.writeInt(reason.code());
      Fields.writeText(out, text);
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
      implements ManagerFrame {
    static Checked read(ByteBuf in) {
      return new Checked(in.readInt(), in.readInt(), in.readBoolean(), in.readInt());
    }

    @Override
    public FrameType type() {
      return FrameType.CHECKED;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
      out.writeInt(maxAsyncLength);
      out.writeBoolean(persistent);
      out.writeInt(priority);
    }
  }

  /** Definitions or free space changed: the client must drop every cached {@link Checked}. */
  record RoutesInvalidated() implements ManagerFrame {
    static RoutesInvalidated read(ByteBuf in) {
      return new RoutesInvalidated();
    }

    @Override
    public FrameType type() {
      return FrameType.STALE;
    }

    @Override
    public void write(ByteBuf out) {}
  }

  /**
   * A message for a consumer or a browser.
   *
   * @param tag counts the deliveries of the consumer from one
   * @param count one, or more if the message may have been seen before
   * @param durable whether its acknowledgement goes to disk, and so is worth waiting for
   */
  record Deliver(int session, int consumer, long tag, int count, boolean durable, Envelope message)
      implements ManagerFrame {
    static Deliver read(ByteBuf in, Envelope message) {
      return new Deliver(
          in.readInt(), in.readInt(), in.readLong(), in.readInt(), in.readBoolean(), message);
    }

    @Override
    public FrameType type() {
      return FrameType.DELIVER;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(session);
      out.writeInt(consumer);
      out.writeLong(tag);
      out.writeInt(count);
      out.writeBoolean(durable);
    }
  }

  /**
   * The consumer will get no more, because its queue is gone or closed to it. The client still
   * closes it.
   */
  record ConsumerEnded(int session, int consumer, Reason reason, String text)
      implements ManagerFrame {
    static ConsumerEnded read(ByteBuf in) {
      return new ConsumerEnded(
          in.readInt(), in.readInt(), Reason.of(in.readInt()), Fields.readText(in));
    }

    @Override
    public FrameType type() {
      return FrameType.CONSUMER_ENDED;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(session);
      out.writeInt(consumer);
      out.writeInt(reason.code());
      Fields.writeText(out, text);
    }
  }

  /**
   * Gets have been disabled on a consumer's queue, or enabled again. The consumer stays open.
   *
   * @param text names the object that disables them; empty once none does
   */
  record Inhibited(int session, int consumer, String text) implements ManagerFrame {
    static Inhibited read(ByteBuf in) {
      return new Inhibited(in.readInt(), in.readInt(), Fields.readText(in));
    }

    @Override
    public FrameType type() {
      return FrameType.INHIBITED;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(session);
      out.writeInt(consumer);
      Fields.writeText(out, text);
    }
  }

  /**
   * A session's deduplication state. No send or commit after {@code lastSequence} took durable
   * effect. Each one up to it did, except that those up to {@code lastRefused} may have been
   * refused.
   *
   * @param known false if the queue manager has no record of the session: the session did nothing
   *     durable, or was disconnected for over a day
   */
  record Resumed(int request, long lastSequence, long lastRefused, boolean known)
      implements ManagerFrame {
    static Resumed read(ByteBuf in) {
      return new Resumed(in.readInt(), in.readLong(), in.readLong(), in.readBoolean());
    }

    @Override
    public FrameType type() {
      return FrameType.RESUMED;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
      out.writeLong(lastSequence);
      out.writeLong(lastRefused);
      out.writeBoolean(known);
    }
  }

  /** The outcome of an XA step, as a code of {@code XAResource} or {@code XAException}. */
  record XaResult(int request, int code) implements ManagerFrame {
    static XaResult read(ByteBuf in) {
      return new XaResult(in.readInt(), in.readInt());
    }

    @Override
    public FrameType type() {
      return FrameType.XA_RESULT;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
      out.writeInt(code);
    }
  }

  /** The XA branches that are prepared or were completed by an operator. */
  record Prepared(int request, List<BranchId> branches) implements ManagerFrame {
    static Prepared read(ByteBuf in) {
      return new Prepared(in.readInt(), Fields.readList(in, BranchId::read));
    }

    @Override
    public FrameType type() {
      return FrameType.PREPARED;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
      Fields.writeList(out, branches, BranchId::write);
    }
  }

  /** What an MQSC script printed, and how many of its commands failed. */
  record Transcript(int request, String text, int failures) implements ManagerFrame {
    static Transcript read(ByteBuf in) {
      return new Transcript(in.readInt(), Fields.readText(in), in.readInt());
    }

    @Override
    public FrameType type() {
      return FrameType.TRANSCRIPT;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
      Fields.writeText(out, text);
      out.writeInt(failures);
    }
  }

  /** A process definition, as it is stored now. */
  record ProcessAttributes(
      int request,
      String applicationType,
      String applicationId,
      String userData,
      String environmentData)
      implements ManagerFrame {
    static ProcessAttributes read(ByteBuf in) {
      return new ProcessAttributes(
          in.readInt(),
          Fields.readText(in),
          Fields.readText(in),
          Fields.readText(in),
          Fields.readText(in));
    }

    @Override
    public FrameType type() {
      return FrameType.PROCESS_DEFINITION;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
      Fields.writeText(out, applicationType);
      Fields.writeText(out, applicationId);
      Fields.writeText(out, userData);
      Fields.writeText(out, environmentData);
    }
  }

  /** A table, row after row. */
  record StatusTable(int request, List<String> columns, List<String> cells)
      implements ManagerFrame {
    static StatusTable read(ByteBuf in) {
      return new StatusTable(
          in.readInt(),
          Fields.readList(in, Fields::readText),
          Fields.readList(in, Fields::readText));
    }

    @Override
    public FrameType type() {
      return FrameType.STATUS;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
      Fields.writeList(out, columns, Fields::writeText);
      Fields.writeList(out, cells, Fields::writeText);
    }
  }

  /** A local queue's BOQNAME and its queue manager's DEADQ. Either may be empty. */
  record DisposalQueues(int request, String backoutQueue, String deadLetterQueue)
      implements ManagerFrame {
    static DisposalQueues read(ByteBuf in) {
      return new DisposalQueues(in.readInt(), Fields.readText(in), Fields.readText(in));
    }

    @Override
    public FrameType type() {
      return FrameType.DISPOSAL_QUEUES;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
      Fields.writeText(out, backoutQueue);
      Fields.writeText(out, deadLetterQueue);
    }
  }

  /** The queue manager's clock, in milliseconds since 1970. */
  record Time(int request, long nowMs) implements ManagerFrame {
    static Time read(ByteBuf in) {
      return new Time(in.readInt(), in.readLong());
    }

    @Override
    public FrameType type() {
      return FrameType.TIME;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request).writeLong(nowMs);
    }
  }
}
