package io.postern.transport.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.postern.transport.codec.FrameCodec;
import io.postern.transport.frame.Frame;
import io.postern.transport.message.Envelope;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a byte stream into frames. Each is two lengths, the fields and the message. A frame is
 * copied out as it arrives, so a long one never piles up in the socket's buffers.
 *
 * <p>Whichever thread is reading the transport owns it.
 */
final class FrameDecoder {
  static final int HEADER_BYTES = 2 * Integer.BYTES;
  static final int MAX_HELLO_BYTES = 8 * 1024;
  static final int MAX_FIELD_BYTES = 16 * 1024 * 1024;

  /** A frame up to this length is part of what every connection is charged for. */
  static final int SHORT_BYTES = MAX_HELLO_BYTES;

  private static final byte[] EMPTY = {};

  private final Sink sink;
  private volatile boolean established;
  private boolean broken;
  private DecoderState state = DecoderState.BETWEEN_FRAMES;

  /** Undecoded bytes: a partial header, or input behind a frame that waits for memory. */
  private @Nullable ByteBuf leftOver;

  private int fieldBytes;
  private int messageBytes;
  private byte[] fields = EMPTY;
  private byte[] message = EMPTY;
  private int arrivedBytes;

  private enum DecoderState {
    BETWEEN_FRAMES,
    NEEDS_MEMORY,
    COPYING,
    SKIPPING_MESSAGE
  }

  /** Takes the frames, and says whether there is memory for one that has begun to arrive. */
  interface Sink {
    void decoded(Frame frame);

    /** False stops the decoder until {@link #proceed} or {@link #skipMessage}. */
    boolean mayAllocate(int fieldBytes, int messageBytes);

    /** A frame has passed whose message was skipped. It carries an empty one. */
    void skipped(Frame frame);
  }

  FrameDecoder(Sink sink) {
    this.sink = sink;
  }

  /** Lifts the small frame limit of the handshake. Any thread may call it. */
  void establish() {
    established = true;
  }

  /**
   * Consumes all these bytes, without retaining their buffer. After an exception, all further input
   * is ignored.
   */
  void decode(ByteBuf bytes) {
    if (broken) {
      return;
    }
    broken = true;
    ByteBuf in = leftOver == null ? bytes : leftOver.writeBytes(bytes);
    boolean more = true;
    while (more && state != DecoderState.NEEDS_MEMORY) {
      more = state == DecoderState.BETWEEN_FRAMES ? begin(in) : resume(in);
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
    fieldBytes = in.readInt();
    messageBytes = in.readInt();
    checkLengths();
    int length = fieldBytes + messageBytes;
    if (in.readableBytes() >= length) {
      ByteBuf head = in.readSlice(fieldBytes);
      byte[] whole = messageBytes == 0 ? EMPTY : new byte[messageBytes];
      in.readBytes(whole);
      sink.decoded(FrameCodec.read(head, whole));
    } else if (length <= SHORT_BYTES || sink.mayAllocate(fieldBytes, messageBytes)) {
      proceed(new byte[messageBytes]);
    } else {
      state = DecoderState.NEEDS_MEMORY;
    }
    return true;
  }

  private boolean resume(ByteBuf in) {
    if (arrivedBytes < fieldBytes) {
      int count = Math.min(fieldBytes - arrivedBytes, in.readableBytes());
      in.readBytes(fields, arrivedBytes, count);
      arrivedBytes += count;
    }
    boolean skipping = state == DecoderState.SKIPPING_MESSAGE;
    int count = Math.min(fieldBytes + messageBytes - arrivedBytes, in.readableBytes());
    if (skipping) {
      in.skipBytes(count);
    } else if (count > 0) {
      in.readBytes(message, arrivedBytes - fieldBytes, count);
    }
    arrivedBytes += count;
    if (arrivedBytes < fieldBytes + messageBytes) {
      return false;
    }
    ByteBuf head = Unpooled.wrappedBuffer(fields);
    Frame frame = skipping ? FrameCodec.readWithoutMessage(head) : FrameCodec.read(head, message);
    fields = EMPTY;
    message = EMPTY;
    state = DecoderState.BETWEEN_FRAMES;
    if (skipping) {
      sink.skipped(frame);
    } else {
      sink.decoded(frame);
    }
    return true;
  }

  /** Whether decoding has stopped at a frame for which the sink had no memory. */
  boolean needsMemory() {
    return !broken && state == DecoderState.NEEDS_MEMORY;
  }

  int fieldBytes() {
    return fieldBytes;
  }

  int messageBytes() {
    return messageBytes;
  }

  /** The memory of what has been read and not yet decoded. */
  int leftOverBytes() {
    return leftOver == null ? 0 : leftOver.capacity();
  }

  /** Has the next {@link #decode} go on with the frame, copying its message into this array. */
  void proceed(byte[] forMessage) {
    fields = new byte[fieldBytes];
    message = forMessage;
    arrivedBytes = 0;
    state = DecoderState.COPYING;
  }

  /** Has the next {@link #decode} go on with the frame, keeping only its fields. */
  void skipMessage() {
    proceed(EMPTY);
    state = DecoderState.SKIPPING_MESSAGE;
  }

  private void checkLengths() {
    if (!established) {
      if (fieldBytes < 1 || fieldBytes > MAX_HELLO_BYTES || messageBytes != 0) {
        throw new IllegalArgumentException("the first bytes are not Postern's protocol");
      }
    } else if (fieldBytes < 1
        || fieldBytes > MAX_FIELD_BYTES
        || messageBytes < 0
        || messageBytes > Envelope.MAX_ENCODED_LENGTH) {
      throw new IllegalArgumentException(
          "a frame of %s and %s bytes is outside the frame limit"
              .formatted(fieldBytes, messageBytes));
    }
  }
}
