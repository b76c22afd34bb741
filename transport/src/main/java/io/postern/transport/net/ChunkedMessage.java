package io.postern.transport.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.stream.ChunkedInput;

/**
 * Writes an array to a socket in chunks, with one copy. Netty's own inputs read a stream, which
 * costs two. Owned by the channel's event loop.
 */
final class ChunkedMessage implements ChunkedInput<ByteBuf> {
  private final byte[] bytes;
  private final int chunkBytes;
  private final Runnable onChunk;
  private int offset;

  ChunkedMessage(byte[] bytes, int chunkBytes, Runnable onChunk) {
    this.onChunk = onChunk;
    this.bytes = bytes;
    this.chunkBytes = chunkBytes;
  }

  @Override
  public boolean isEndOfInput() {
    return offset == bytes.length;
  }

  @Override
  public ByteBuf readChunk(ByteBufAllocator allocator) {
    int length = Math.min(chunkBytes, bytes.length - offset);
    ByteBuf chunk = allocator.directBuffer(length).writeBytes(bytes, offset, length);
    offset += length;
    onChunk.run();
    return chunk;
  }

  @Override
  @SuppressWarnings("deprecation") // The interface still requires it.
  public ByteBuf readChunk(ChannelHandlerContext context) {
    return readChunk(context.alloc());
  }

  @Override
  public long length() {
    return bytes.length;
  }

  @Override
  public long progress() {
    return offset;
  }

  @Override
  public void close() {}
}
