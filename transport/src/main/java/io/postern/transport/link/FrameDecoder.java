package io.postern.transport.link;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.stream.ChunkedWriteHandler;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.FrameType;
import io.postern.transport.message.Envelope;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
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

  /** A length costs a peer nothing to state, so this much of a long message must come first. */
  private static final int TRUSTED_BYTES = 2 * 1024 * 1024;

  private static final byte[] NO_MESSAGE = {};

  private final Consumer<Frame> sink;
  private final Valve valve;
  private volatile boolean established;
  private boolean extending;
  private boolean extended;
  private boolean broken;
  private @Nullable ByteBuf fields;
  private byte[] message = NO_MESSAGE;
  private int expected;
  private int filled;

  FrameDecoder(Consumer<Frame> sink, Valve valve) {
    this.valve = valve;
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
    if (fields != null && filled == message.length && !extending) {
      extend(context);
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
    message = messageBytes == 0 ? NO_MESSAGE : new byte[Math.min(messageBytes, TRUSTED_BYTES)];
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
    if (extended) {
      // A listener that pauses is still working on the message.
      extended = false;
      int length = expected;
      valve.whenOpen(() -> LongBuffers.release(length));
    }
    return true;
  }

  private void extend(ChannelHandlerContext context) {
    extending = true;
    valve.shut(true);
    LongBuffers.extend(message, expected)
        .whenComplete(
            (longer, error) -> {
              try {
                context.executor().execute(() -> extended(context, longer));
              } catch (RejectedExecutionException loopStopped) {
                LongBuffers.release(expected);
              }
            });
  }

  private void extended(ChannelHandlerContext context, byte @Nullable [] longer) {
    extending = false;
    valve.shut(false);
    if (context.isRemoved()) {
      LongBuffers.release(expected);
      return;
    }
    if (longer == null) {
      LongBuffers.release(expected);
      broken = true;
      String text = "a message of " + expected + " bytes does not fit in the heap; enlarge that";
      context.fireExceptionCaught(new DecoderException(new IllegalArgumentException(text)));
      return;
    }
    extended = true;
    message = longer;
    // What had been read meanwhile may be all the rest.
    ChannelHandlerContext before = context.pipeline().context(ChunkedWriteHandler.class);
    before.fireChannelRead(Unpooled.EMPTY_BUFFER).fireChannelReadComplete();
  }

  /** Netty's own would read on while the valve is shut, having seen no frame come out. */
  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    discardSomeReadBytes();
    context.fireChannelReadComplete();
  }

  @Override
  protected void handlerRemoved0(ChannelHandlerContext context) {
    if (extended) {
      extended = false;
      LongBuffers.release(expected);
    }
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
