package io.postern.replication.peer;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;
import java.util.function.Consumer;

/**
 * Cuts the stream into frames: a length of four bytes, and then a type and a body of that length in
 * all. The channel's loop owns it.
 */
final class Frames extends ByteToMessageDecoder {
  /** The protocol's version and a random challenge. Bytes after those are skipped. */
  static final byte CHALLENGE = 1;

  static final byte PROOF = 2;
  static final byte WRONG_KEY = 3;
  static final byte GREETING = 4;

  /** A number of eight bytes, which the response repeats, and then the engine's bytes. */
  static final byte REQUEST = 5;

  static final byte RESPONSE = 6;

  private static final int MAX_UNPROVEN_BYTES = 256;
  private static final int MAX_BYTES = 8 << 20;

  private int maxBytes = MAX_UNPROVEN_BYTES;

  static ByteBuf frame(ByteBufAllocator buffers, byte type, int bodyBytes, Consumer<ByteBuf> body) {
    ByteBuf frame = buffers.ioBuffer(Integer.BYTES + 1 + bodyBytes).writeInt(0).writeByte(type);
    body.accept(frame);
    return frame.setInt(0, frame.readableBytes() - Integer.BYTES);
  }

  void allowLongFrames() {
    maxBytes = MAX_BYTES;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    if (in.readableBytes() < Integer.BYTES) {
      return;
    }
    int length = in.getInt(in.readerIndex());
    if (length < 1 || length > maxBytes) {
      in.skipBytes(in.readableBytes());
      throw new Rejection("it sent a frame of %s bytes".formatted(length));
    }
    if (in.readableBytes() - Integer.BYTES >= length) {
      out.add(in.skipBytes(Integer.BYTES).readRetainedSlice(length));
    }
  }
}
