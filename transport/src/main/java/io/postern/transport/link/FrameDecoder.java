package io.postern.transport.link;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.FrameType;
import io.postern.transport.message.Envelope;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a byte stream into frames. Each is two lengths, the fields and the message. A message is
 * copied out as it arrives, so a large one never piles up in the socket's buffers.
 *
 * <p>Owned by its channel's event loop.
 */
final class FrameDecoder extends ByteToMessageDecoder {
  static final int HEADER_BYTES = 2 * Integer.BYTES;
  static final int MAX_GREETING_BYTES = 8 * 1024;
  static final int MAX_FIELD_BYTES = 16 * 1024 * 1024;

  private static final int TRUSTED_BYTES = 2 * 1024 * 1024;
  private static final int GROWTH = 8;
  private static final byte[] NO_MESSAGE = {};

  private final Consumer<Frame> sink;
  private volatile boolean established;
  private boolean broken;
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

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> unused) {
    if (broken) {
      in.skipBytes(in.readableBytes());
      return;
    }
    broken = true;
    boolean whole = true;
    while (whole) {
      whole = fields == null ? begin(in) : resume(fields, in);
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
    filled = 0;
    if (resume(head, in)) {
      return true;
    }
    fields = Unpooled.copiedBuffer(head);
    return false;
  }

  private boolean resume(ByteBuf head, ByteBuf in) {
    int count = Math.min(expected - filled, in.readableBytes());
    if (filled + count > message.length) {
      grow(filled + count);
    }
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

  /** A length costs a peer nothing to state, so a long message gets its memory as it arrives. */
  private void grow(int needed) {
    int capacity = expected;
    while (capacity > TRUSTED_BYTES && capacity / GROWTH >= needed) {
      capacity /= GROWTH;
    }
    message = Arrays.copyOf(message, capacity);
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
