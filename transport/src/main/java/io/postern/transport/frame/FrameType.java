package io.postern.transport.frame;

import io.netty.buffer.ByteBuf;
import io.postern.transport.message.Envelope;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The code of each frame on the wire, and how to read it. The constants' names appear in error
 * texts, so a few differ from their records' names.
 */
@SuppressWarnings("ImmutableEnumChecker") // The readers hold no state.
public enum FrameType {
  HEARTBEAT(0, (in, message) -> new Frame.Heartbeat()),
  HELLO(1, (in, message) -> ConnectionFrame.Hello.read(in)),
  CLAIM_CLIENT_ID(2, (in, message) -> ConnectionFrame.ClaimClientId.read(in)),
  CHECK(3, (in, message) -> ConnectionFrame.Check.read(in)),
  CREATE_TEMPORARY(4, (in, message) -> ConnectionFrame.CreateTemporary.read(in)),
  DELETE_TEMPORARY(5, (in, message) -> ConnectionFrame.DeleteTemporary.read(in)),
  UNSUBSCRIBE(6, (in, message) -> ConnectionFrame.Unsubscribe.read(in)),
  ADMINISTER(7, (in, message) -> ConnectionFrame.Administer.read(in)),
  LIST_PREPARED(8, (in, message) -> ConnectionFrame.ListPrepared.read(in)),
  GOODBYE(9, (in, message) -> ConnectionFrame.Goodbye.read(in)),
  INQUIRE_TIME(13, (in, message) -> ConnectionFrame.InquireTime.read(in)),
  OPEN_SESSION(20, (in, message) -> SessionFrame.OpenSession.read(in)),
  CLOSE_SESSION(21, (in, message) -> SessionFrame.CloseSession.read(in)),
  SEND(22, SessionFrame.Send::read),
  OPEN_CONSUMER(23, (in, message) -> SessionFrame.OpenConsumer.read(in)),
  CREDIT(24, (in, message) -> SessionFrame.Credit.read(in)),
  DRAIN(25, (in, message) -> SessionFrame.Drain.read(in)),
  RECALL(26, (in, message) -> SessionFrame.Release.read(in)),
  CLOSE_CONSUMER(27, (in, message) -> SessionFrame.CloseConsumer.read(in)),
  NOTICE(28, (in, message) -> SessionFrame.Notice.read(in)),
  SETTLE(29, (in, message) -> SessionFrame.Settle.read(in)),
  XA(30, (in, message) -> SessionFrame.Xa.read(in)),
  SETTLE_DELIVERY(31, (in, message) -> SessionFrame.SettleDelivery.read(in)),
  WELCOME(40, (in, message) -> ManagerFrame.Welcome.read(in)),
  DONE(41, (in, message) -> ManagerFrame.Done.read(in)),
  REFUSED(42, (in, message) -> ManagerFrame.Refused.read(in)),
  CHECKED(43, (in, message) -> ManagerFrame.Checked.read(in)),
  STALE(44, (in, message) -> ManagerFrame.RoutesInvalidated.read(in)),
  DELIVER(45, ManagerFrame.Deliver::read),
  CONSUMER_ENDED(46, (in, message) -> ManagerFrame.ConsumerEnded.read(in)),
  INHIBITED(53, (in, message) -> ManagerFrame.Inhibited.read(in)),
  RESUMED(47, (in, message) -> ManagerFrame.Resumed.read(in)),
  XA_RESULT(48, (in, message) -> ManagerFrame.XaResult.read(in)),
  PREPARED(49, (in, message) -> ManagerFrame.Prepared.read(in)),
  TRANSCRIPT(50, (in, message) -> ManagerFrame.Transcript.read(in)),
  INQUIRE_STATUS(11, (in, message) -> ConnectionFrame.InquireStatus.read(in)),
  TIME(54, (in, message) -> ManagerFrame.Time.read(in)),
  STATUS(55, (in, message) -> ManagerFrame.StatusTable.read(in)),
  OPEN_CHANNEL(60, (in, message) -> ChannelFrame.OpenChannel.read(in)),
  CHANNEL_OPENED(61, (in, message) -> ChannelFrame.ChannelOpened.read(in)),
  TRANSFER(62, ChannelFrame.Transfer::read),
  CONFIRM(63, (in, message) -> ChannelFrame.Confirm.read(in)),
  INQUIRE_PROCESS(10, (in, message) -> ConnectionFrame.InquireProcess.read(in)),
  PROCESS_DEFINITION(51, (in, message) -> ManagerFrame.ProcessAttributes.read(in)),
  INQUIRE_DISPOSAL(12, (in, message) -> ConnectionFrame.InquireDisposal.read(in)),
  DISPOSAL_QUEUES(52, (in, message) -> ManagerFrame.DisposalQueues.read(in));

  private static final @Nullable FrameType[] BY_CODE = new FrameType[256];

  static {
    for (FrameType type : values()) {
      if (BY_CODE[type.code] != null) {
        throw new IllegalStateException("Two frames have the code " + type.code);
      }
      BY_CODE[type.code] = type;
    }
  }

  private final int code;
  private final BiFunction<ByteBuf, Envelope, Frame> reader;

  FrameType(int code, BiFunction<ByteBuf, Envelope, Frame> reader) {
    this.code = code;
    this.reader = reader;
  }

  /** The first protocol version that has this frame. */
  public int sinceVersion() {
    return switch (this) {
      case INQUIRE_TIME, TIME -> Frame.CLOCK_VERSION;
      case SETTLE_DELIVERY -> 3;
      default -> 1;
    };
  }

  /** Writes a frame's code and fields, without its message. */
  public static void write(ByteBuf out, Frame frame) {
    out.writeByte(frame.type().code);
    frame.write(out);
  }

  /**
   * Reads what {@link #write} wrote. Fields that a later version has appended are skipped.
   *
   * @param message the bytes that followed, which are none for most frames
   * @throws IllegalArgumentException if either is malformed
   */
  public static Frame read(ByteBuf in, byte[] message) {
    Frame frame = readFields(in, message);
    Envelope carried = frame.message();
    if (carried != null) {
      carried.verify();
    }
    return frame;
  }

  /** Reads a frame whose message was skipped, and gives it an empty one. */
  public static Frame readWithoutMessage(ByteBuf in) {
    Frame frame = readFields(in, new byte[0]);
    if (frame.message() == null) {
      throw carriesNoMessage(frame);
    }
    return frame;
  }

  private static Frame readFields(ByteBuf in, byte[] message) {
    try {
      int code = in.readUnsignedByte();
      FrameType type = BY_CODE[code];
      if (type == null) {
        throw new IllegalArgumentException("unknown frame type " + code);
      }
      Frame frame = type.reader.apply(in, Envelope.wrap(message));
      if (frame.message() == null && message.length > 0) {
        throw carriesNoMessage(frame);
      }
      return frame;
    } catch (IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("a frame is cut short or malformed", e);
    }
  }

  private static IllegalArgumentException carriesNoMessage(Frame frame) {
    return new IllegalArgumentException("a " + frame.type() + " frame carries no message");
  }
}
