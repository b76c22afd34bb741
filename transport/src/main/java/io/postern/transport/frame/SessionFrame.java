package io.postern.transport.frame;

import io.netty.buffer.ByteBuf;
import io.postern.transport.Fields;
import io.postern.transport.message.Envelope;
import java.util.List;
import java.util.UUID;

/**
 * A client's requests for one session. A session's answers and deliveries are sent in order. The
 * client chooses the session ids, and consumer ids that are unique in the connection.
 */
public sealed interface SessionFrame extends Frame {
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

    static OpenSession read(ByteBuf in) {
      return new OpenSession(in.readInt(), in.readInt(), Fields.readUuid(in));
    }

    @Override
    public FrameType type() {
      return FrameType.OPEN_SESSION;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(session);
      out.writeInt(request);
      Fields.writeUuid(out, key);
    }
  }

  /**
   * Rolls back unsettled work and ends the session. Close its consumers first, to report what they
   * received.
   */
  record CloseSession(int session, int request) implements SessionFrame {
    static CloseSession read(ByteBuf in) {
      return new CloseSession(in.readInt(), in.readInt());
    }

    @Override
    public FrameType type() {
      return FrameType.CLOSE_SESSION;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(session);
      out.writeInt(request);
    }
  }

  /**
   * Sends a message to the destination in its descriptor. Without a request number the send is
   * asynchronous: a refusal then makes the transaction rollback-only, or else dead-letters the
   * message.
   *
   * @param sequence grows with each send and commit of the session, so that one that is repeated
   *     after a reconnection takes effect once
   */
  record Send(int session, int request, long sequence, boolean transacted, Envelope message)
      implements SessionFrame {
    static Send read(ByteBuf in, Envelope message) {
      return new Send(in.readInt(), in.readInt(), in.readLong(), in.readBoolean(), message);
    }

    @Override
    public FrameType type() {
      return FrameType.SEND;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(session);
      out.writeInt(request);
      out.writeLong(sequence);
      out.writeBoolean(transacted);
    }
  }

  /** Opens a consumer or a browser, with no credit. */
  record OpenConsumer(int session, int request, int consumer, Source source)
      implements SessionFrame {
    static OpenConsumer read(ByteBuf in) {
      return new OpenConsumer(in.readInt(), in.readInt(), in.readInt(), Source.read(in));
    }

    @Override
    public FrameType type() {
      return FrameType.OPEN_CONSUMER;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(session);
      out.writeInt(request);
      out.writeInt(consumer);
      source.write(out);
    }
  }

  /** Adds credit. A message of any size is delivered while both counts are above zero. */
  record Credit(int session, int consumer, int messages, int bytes) implements SessionFrame {
    static Credit read(ByteBuf in) {
      return new Credit(in.readInt(), in.readInt(), in.readInt(), in.readInt());
    }

    @Override
    public FrameType type() {
      return FrameType.CREDIT;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(session);
      out.writeInt(consumer);
      out.writeInt(messages);
      out.writeInt(bytes);
    }
  }

  /** Delivers the waiting messages that credit allows, cancels the rest of it, and answers. */
  record Drain(int session, int request, int consumer) implements SessionFrame {
    static Drain read(ByteBuf in) {
      return new Drain(in.readInt(), in.readInt(), in.readInt());
    }

    @Override
    public FrameType type() {
      return FrameType.DRAIN;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(session);
      out.writeInt(request);
      out.writeInt(consumer);
    }
  }

  /**
   * Cancels a consumer's credit, and requeues its deliveries after {@code taken}. The client
   * discards those, and any that arrive before the answer.
   */
  record Release(int session, int request, AckPosition taken) implements SessionFrame {
    static Release read(ByteBuf in) {
      return new Release(in.readInt(), in.readInt(), AckPosition.read(in));
    }

    @Override
    public FrameType type() {
      return FrameType.RECALL;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(session);
      out.writeInt(request);
      AckPosition.write(out, taken);
    }
  }

  /**
   * Closes a consumer, and requeues its deliveries after {@code taken}. The earlier ones stay with
   * the session until it settles.
   */
  record CloseConsumer(int session, int request, AckPosition taken) implements SessionFrame {
    static CloseConsumer read(ByteBuf in) {
      return new CloseConsumer(in.readInt(), in.readInt(), AckPosition.read(in));
    }

    @Override
    public FrameType type() {
      return FrameType.CLOSE_CONSUMER;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(session);
      out.writeInt(request);
      AckPosition.write(out, taken);
    }
  }

  /** Says what became of one delivery. */
  record Notice(int session, AckPosition delivery, DeliveryEvent event) implements SessionFrame {
    static Notice read(ByteBuf in) {
      return new Notice(
          in.readInt(), AckPosition.read(in), Fields.readChoice(in, DeliveryEvent.ALL));
    }

    @Override
    public FrameType type() {
      return FrameType.NOTICE;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(session);
      AckPosition.write(out, delivery);
      Fields.writeChoice(out, event);
    }
  }

  /**
   * Settles the deliveries up to each position in {@code taken}, and those that the session adopted
   * or that closed consumers left.
   */
  record Settle(
      int session, int request, long sequence, SettleAction action, List<AckPosition> taken)
      implements SessionFrame {
    static Settle read(ByteBuf in) {
      return new Settle(
          in.readInt(),
          in.readInt(),
          in.readLong(),
          Fields.readChoice(in, SettleAction.ALL),
          Fields.readList(in, AckPosition::read));
    }

    @Override
    public FrameType type() {
      return FrameType.SETTLE;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(session);
      out.writeInt(request);
      out.writeLong(sequence);
      Fields.writeChoice(out, action);
      Fields.writeList(out, taken, AckPosition::write);
    }
  }

  /**
   * Settles one delivery, in any order and outside any transaction. Only for a queue manager that
   * {@link ManagerFrame.Welcome#supports supports} it.
   *
   * @param reasonCode for the dead-letter header of a rejected message; otherwise zero
   * @param reasonText for the same header; otherwise empty
   */
  record SettleDelivery(
      int session,
      int request,
      AckPosition delivery,
      Outcome outcome,
      int reasonCode,
      String reasonText)
      implements SessionFrame {
    static SettleDelivery read(ByteBuf in) {
      return new SettleDelivery(
          in.readInt(),
          in.readInt(),
          AckPosition.read(in),
          Fields.readChoice(in, Outcome.ALL),
          in.readInt(),
          Fields.readText(in));
    }

    @Override
    public FrameType type() {
      return FrameType.SETTLE_DELIVERY;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(session);
      out.writeInt(request);
      AckPosition.write(out, delivery);
      Fields.writeChoice(out, outcome);
      out.writeInt(reasonCode);
      Fields.writeText(out, reasonText);
    }
  }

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

    static Xa read(ByteBuf in) {
      return new Xa(
          in.readInt(),
          in.readInt(),
          in.readLong(),
          Fields.readChoice(in, XaStep.ALL),
          BranchId.read(in),
          in.readInt(),
          Fields.readList(in, AckPosition::read));
    }

    @Override
    public FrameType type() {
      return FrameType.XA;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(session);
      out.writeInt(request);
      out.writeLong(sequence);
      Fields.writeChoice(out, step);
      BranchId.write(out, branch);
      out.writeInt(timeoutSeconds);
      Fields.writeList(out, taken, AckPosition::write);
    }
  }
}
