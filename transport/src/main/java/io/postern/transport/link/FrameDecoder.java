package io.postern.transport.link;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.FrameType;
import io.postern.transport.message.Envelope;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a byte stream into frames. Each is two lengths, the fields and the message. A message is
 * copied out as it arrives, so a large one never piles up in the socket's buffers.
 *
 * <p>Whichever thread is reading the link owns it.
 */
final class FrameDecoder {
  static final int HEADER_BYTES = 2 * Integer.BYTES;
  static final int MAX_GREETING_BYTES = 8 * 1024;
  static final int MAX_FIELD_BYTES = 16 * 1024 * 1024;

  private static final int LONG_BYTES = 2 * 1024 * 1024;

  /**
   * A length costs a peer nothing to state, so this much of a long message must come first. It is
   * more than one read brings, so that the message before has been dealt with by then.
   */
  private static final int EARNEST_BYTES = 512 * 1024;

  private static final byte[] NO_MESSAGE = {};

  private final Consumer<Frame> sink;
  private volatile boolean established;
  private boolean broken;

  /** Bytes that are of no use until more come, or until a long message has its room. */
  private @Nullable ByteBuf leftOver;

  private @Nullable ByteBuf fields;
  private byte[] message = NO_MESSAGE;
  private int expected;
  private int filled;

  FrameDecoder(Consumer<Frame> sink) {
    this.sink = sink;
  }

  /** Lifts the limit that holds for strangers. Any thread may call it. */
  void establish() {
    established = true;
  }

  /**
   * Takes all of these bytes, and keeps no hold on their buffer. Once it throws, it ignores all.
   */
  void decode(ByteBuf bytes) {
    if (broken) {
      return;
    }
    broken = true;
    ByteBuf in = leftOver == null ? bytes : leftOver.writeBytes(bytes);
    boolean whole = true;
    while (whole) {
      whole = fields == null ? begin(in) : resume(fields, in);
    }
    if (!in.isReadable()) {
      leftOver = null;
    } else if (leftOver == null || in.readerIndex() > 0) {
      leftOver = Unpooled.buffer(in.readableBytes()).writeBytes(in);
    }
    broken = false;
  }

  private boolean begin(ByteBuf in) {
    if (in.readableBytes() < HEADER_BYTES) {
      return false;
    }
    int fieldBytes = in.getInt(in.readerIndex());
    int messageBytes = in.getInt(in.readerIndex() + Integer.BYTES);
    checkLengths(fieldBytes, messageBytes);
    if (in.readableBytes() < HEADER_BYTES + fieldBytes) {
      return false;
    }
    ByteBuf head = in.skipBytes(HEADER_BYTES).readSlice(fieldBytes);
    expected = messageBytes;
    int firstBytes = messageBytes > LONG_BYTES ? EARNEST_BYTES : messageBytes;
    message = firstBytes == 0 ? NO_MESSAGE : new byte[firstBytes];
    filled = 0;
    if (resume(head, in)) {
      return true;
    }
    fields = Unpooled.copiedBuffer(head);
    return false;
  }

  private boolean resume(ByteBuf head, ByteBuf in) {
    int count = Math.min(message.length - filled, in.readableBytes());
    in.readBytes(message, filled, count);
    filled += count;
    if (filled < expected) {
      return false;
    }
    Frame frame = FrameType.read(head, message);
    fields = null;
    message = NO_MESSAGE;
    sink.accept(frame);
    return true;
  }

  /** Whether it has had all that it trusts of a long message, and waits for {@link #extendTo}. */
  boolean needsRoom() {
    return !broken && fields != null && filled == message.length;
  }

  /** The start of the message that needs room. */
  byte[] start() {
    return message;
  }

  /** The stated length of the message that needs room. */
  int length() {
    return expected;
  }

  /** How much of the message has come. */
  int arrivedBytes() {
    return filled;
  }

  /** Goes on with a copy of {@link #start} that has the whole length. */
  void extendTo(byte[] longer) {
    message = longer;
  }

  private void checkLengths(int fieldBytes, int messageBytes) {
    if (!established) {
      if (fieldBytes < 1 || fieldBytes > MAX_GREETING_BYTES || messageBytes != 0) {
        throw new IllegalArgumentException("the first bytes are not Postern's protocol");
      }
    } else if (fieldBytes < 1
        || fieldBytes > MAX_FIELD_BYTES
        || messageBytes < 0
        || messageBytes > Envelope.MAX_ENCODED_LENGTH) {
      throw new IllegalArgumentException(
          "a frame of "
              + fieldBytes
              + " and "
              + messageBytes
              + " bytes is outside the frame limit");
    }
  }
}
