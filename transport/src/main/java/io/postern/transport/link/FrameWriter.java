package io.postern.transport.link;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.util.ReferenceCountUtil;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.FrameType;
import io.postern.transport.message.Envelope;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Encodes frames, on the caller's thread, into one buffer that the next flush sends with one system
 * call. Any thread may call it; its monitor guards all of its state.
 */
final class FrameWriter {
  /** A longer message is not copied here, but fed to the socket a chunk at a time. */
  private static final int CHUNK_BYTES = 128 * 1024;

  private static final int FIRST_BUFFER_BYTES = 2048;
  private static final int KEPT_BUFFER_BYTES = 4096;
  private static final int CLOGGED_BYTES = 16 * 1024 * 1024;

  private final Channel channel;
  private final RawSocket socket;
  private List<Object> sealed = new ArrayList<>();
  private @Nullable ByteBuf open;
  private int bufferBytes = FIRST_BUFFER_BYTES;
  private int writesUnderWay;
  private long bytesUnderWay;
  private boolean movedOn;
  private @Nullable Runnable onClear;
  private boolean flushScheduled;
  private boolean closed;

  FrameWriter(Channel channel, RawSocket socket) {
    this.channel = channel;
    this.socket = socket;
  }

  synchronized void write(Frame frame) {
    if (closed) {
      return;
    }
    if (open == null) {
      open = channel.alloc().directBuffer(bufferBytes);
    }
    ByteBuf out = open;
    Envelope message = frame.message();
    int start = out.writerIndex();
    out.writeInt(0).writeInt(message == null ? 0 : message.size());
    FrameType.write(out, frame);
    out.setInt(start, out.writerIndex() - start - FrameDecoder.HEADER_BYTES);
    if (message != null && message.size() > CHUNK_BYTES) {
      seal();
      sealed.add(new Chunks(message.bytes(), CHUNK_BYTES));
      return;
    }
    if (message != null) {
      out.writeBytes(message.bytes());
    }
    if (out.readableBytes() > CHUNK_BYTES / 2) {
      seal();
    }
  }

  private void seal() {
    if (open != null) {
      sealed.add(giveUp(open));
    }
  }

  private ByteBuf giveUp(ByteBuf buffer) {
    // The next batch is likely to be like this one, and growing a buffer copies it.
    bufferBytes = Math.max(FIRST_BUFFER_BYTES, Math.min(2 * buffer.writerIndex(), CHUNK_BYTES));
    open = null;
    return buffer;
  }

  void flush() {
    if (channel.eventLoop().inEventLoop()) {
      if (!writeDirectly()) {
        handOver();
      }
      return;
    }
    synchronized (this) {
      if (flushScheduled || closed) {
        return;
      }
      flushScheduled = true;
    }
    if (!Sockets.runOn(channel, this::handOver)) {
      close();
    }
  }

  /** Spares waking the event loop, where nothing of its own is under way on the socket. */
  void flushNow() {
    if (!writeDirectly()) {
      flush();
    }
  }

  private synchronized boolean writeDirectly() {
    if (writesUnderWay > 0 || !sealed.isEmpty()) {
      return false;
    }
    ByteBuf out = open;
    if (out == null || !out.isReadable()) {
      return true;
    }
    try {
      out.skipBytes(socket.write(out.internalNioBuffer(out.readerIndex(), out.readableBytes())));
    } catch (IOException e) {
      return false; // The pipeline will meet the same fault, and report it.
    }
    if (out.isReadable()) {
      return false;
    }
    movedOn = true;
    if (out.capacity() > KEPT_BUFFER_BYTES) {
      giveUp(out).release();
    } else {
      out.clear();
    }
    return true;
  }

  private void handOver() {
    List<Object> parts;
    long bytes = 0;
    synchronized (this) {
      flushScheduled = false;
      if (open != null && open.isReadable()) {
        seal();
      }
      if (sealed.isEmpty()) {
        return;
      }
      parts = sealed;
      sealed = new ArrayList<>(2);
      writesUnderWay++;
      for (Object part : parts) {
        bytes += part instanceof ByteBuf buffer ? buffer.capacity() : 0;
      }
      bytesUnderWay += bytes;
    }
    int last = parts.size() - 1;
    for (int i = 0; i < last; i++) {
      channel.write(parts.get(i));
    }
    long handed = bytes;
    channel.writeAndFlush(parts.get(last)).addListener(future -> written(handed));
  }

  private void written(long bytes) {
    Runnable task = null;
    synchronized (this) {
      writesUnderWay--;
      bytesUnderWay -= bytes;
      movedOn = true;
      if (bytesUnderWay < CLOGGED_BYTES / 2) {
        task = onClear;
        onClear = null;
      }
    }
    if (task != null) {
      task.run();
    }
  }

  /** Whether far more is waiting for the peer than a peer that reads would leave. */
  synchronized boolean isClogged() {
    return bytesUnderWay > CLOGGED_BYTES;
  }

  /** Runs a task on the event loop once a clogged writer has drained. */
  synchronized void whenClear(Runnable task) {
    onClear = task;
  }

  /** Whether the socket has taken anything since this was last asked. */
  synchronized boolean hasMovedOn() {
    boolean moved = movedOn;
    movedOn = false;
    return moved;
  }

  synchronized void close() {
    closed = true;
    seal();
    sealed.forEach(ReferenceCountUtil::release);
    sealed.clear();
  }
}
