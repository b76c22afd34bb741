package io.postern.transport.net;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.util.ReferenceCountUtil;
import io.postern.transport.codec.FrameCodec;
import io.postern.transport.frame.Frame;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Envelope;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Encodes frames, on the caller's thread, into one buffer that the next flush sends with one system
 * call. What the socket has not taken is charged to the memory budget.
 *
 * <p>Any thread may call it; its monitor guards all of its state.
 */
final class FrameWriter {
  /** A longer message is not copied here, but fed to the socket a chunk at a time. */
  private static final int CHUNK_BYTES = 128 * 1024;

  private static final int FIRST_BUFFER_BYTES = 2048;

  /** A buffer up to this size is kept, and is part of what every connection is charged for. */
  private static final int KEPT_BUFFER_BYTES = 4096;

  private static final int MAX_BACKLOG_BYTES = 16 * 1024 * 1024;

  private final Channel channel;
  private final RawSocket socket;
  private final MemoryBudget budget;
  private final MemoryAccount openMemory;
  private final MemoryAccount sealedMemory;

  private final StallDetector stall;
  private final List<Runnable> onDrained = new ArrayList<>(0);

  /** The long messages that the socket has not taken, and the sum of their memory. */
  private final List<byte[]> longMessages = new ArrayList<>(0);

  private long longBytes;
  private List<Part> sealed = new ArrayList<>();
  private @Nullable ByteBuf open;
  private int bufferBytes = FIRST_BUFFER_BYTES;
  private int partsInFlight;
  private boolean progressed;
  private boolean flushScheduled;
  private boolean closed;

  /** A buffer or a chunked message, and the task that releases its memory. */
  private record Part(Object content, Runnable release) {}

  FrameWriter(Channel channel, RawSocket socket, MemoryBudget budget) {
    this.channel = channel;
    this.socket = socket;
    this.budget = budget;
    openMemory = budget.account(MemoryUse.OUTBOUND);
    sealedMemory = budget.account(MemoryUse.OUTBOUND);

    stall = new StallDetector(channel, () -> unsentBytes() > 0, this::blocksOthers);
  }

  synchronized void write(Frame frame) {
    if (closed) {
      return;
    }
    ByteBuf out = openBuffer();
    Envelope message = frame.message();
    int start = out.writerIndex();
    out.writeInt(0).writeInt(message == null ? 0 : message.size());
    FrameCodec.write(out, frame);
    out.setInt(start, out.writerIndex() - start - FrameDecoder.HEADER_BYTES);
    if (message != null && message.size() > CHUNK_BYTES) {
      seal();
      addChunks(message.bytes());
      return;
    }
    if (message != null) {
      out.writeBytes(message.bytes());
    }
    sealIfFull(out);
  }

  /** Queues bytes that another protocol has encoded. */
  synchronized void writeBytes(byte[] bytes, int offset, int length) {
    if (!closed) {
      sealIfFull(openBuffer().writeBytes(bytes, offset, length));
    }
  }

  private ByteBuf openBuffer() {
    if (open == null) {
      boolean room = budget.hasRoom(MemoryUse.OUTBOUND, bufferBytes);
      open = channel.alloc().directBuffer(room ? bufferBytes : FIRST_BUFFER_BYTES);
    }
    return open;
  }

  private void sealIfFull(ByteBuf out) {
    if (out.readableBytes() > CHUNK_BYTES / 2) {
      seal();
    } else if (out.capacity() > KEPT_BUFFER_BYTES) {
      openMemory.set(out.capacity());
    }
  }

  private void seal() {
    if (open != null) {
      ByteBuf buffer = detach(open);
      addPart(buffer, buffer.capacity());
    }
  }

  private void addPart(Object content, long bytes) {
    sealedMemory.add(bytes);
    sealed.add(new Part(content, () -> sealedMemory.add(-bytes)));
  }

  private void addChunks(byte[] message) {
    ChunkedMessage chunks = new ChunkedMessage(message, CHUNK_BYTES, this::chunkTaken);
    long bytes = MemoryBudget.heapBytesOf(message.length);
    if (bytes <= budget.longMessageBytes()) {
      addPart(chunks, bytes);
      return;
    }
    longMessages.add(message);
    longBytes += bytes;
    budget.outgoing().hold(message);
    sealed.add(new Part(chunks, () -> releaseLong(message)));
  }

  private void releaseLong(byte[] message) {
    longMessages.remove(message);
    longBytes -= MemoryBudget.heapBytesOf(message.length);
    budget.outgoing().release(message);
  }

  private ByteBuf detach(ByteBuf buffer) {
    // The next batch is likely to be like this one, and growing a buffer copies it.
    bufferBytes = Math.max(FIRST_BUFFER_BYTES, Math.min(2 * buffer.writerIndex(), CHUNK_BYTES));
    open = null;
    openMemory.set(0);
    return buffer;
  }

  void flush() {
    if (channel.eventLoop().inEventLoop()) {
      if (!writeDirectly()) {
        writeToPipeline();
      }
      return;
    }
    synchronized (this) {
      if (flushScheduled || closed) {
        return;
      }
      flushScheduled = true;
    }
    if (!Sockets.runOn(channel, this::writeToPipeline)) {
      close();
    }
  }

  /** Writes from the calling thread if the event loop is not writing, which saves waking it. */
  void flushNow() {
    if (!writeDirectly()) {
      flush();
    }
  }

  private synchronized boolean writeDirectly() {
    if (partsInFlight > 0 || !sealed.isEmpty()) {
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
    progressed = true;
    if (out.capacity() > KEPT_BUFFER_BYTES) {
      detach(out).release();
    } else {
      out.clear();
    }
    announceIfDrained();
    return true;
  }

  private void writeToPipeline() {
    List<Part> parts;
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
      partsInFlight += parts.size();
    }
    stall.watch();
    for (Part part : parts) {
      Runnable release = part.release();
      long sentBytes = part.content() instanceof ByteBuf buffer ? buffer.readableBytes() : 0;
      channel.write(part.content()).addListener(future -> written(release, sentBytes));
    }
    channel.flush();
  }

  private synchronized void chunkTaken() {
    progressed = true;
    stall.moved(CHUNK_BYTES);
  }

  private synchronized void written(Runnable release, long sentBytes) {
    if (closed) {
      return;
    }
    release.run();
    progressed = true;
    stall.moved(sentBytes);
    if (--partsInFlight == 0) {
      stall.finished();
    }
    announceIfDrained();
  }

  private void announceIfDrained() {
    if (!onDrained.isEmpty() && unsentBytes() == 0) {
      onDrained.forEach(task -> Sockets.runOn(channel, task));
      onDrained.clear();
    }
  }

  /** The memory of what the socket has not yet taken. */
  synchronized long unsentBytes() {
    return sealedMemory.bytes() + longBytes + (open == null ? 0 : open.readableBytes());
  }

  /** Runs a task on the event loop once the socket has taken all that was written. */
  synchronized void whenDrained(Runnable task) {
    onDrained.add(task);
    announceIfDrained();
  }

  /** Whether so much output is queued that reading the peer's requests must pause. */
  synchronized boolean isBacklogged() {
    long bytes = sealedMemory.bytes();
    return bytes > MAX_BACKLOG_BYTES
        || (bytes > KEPT_BUFFER_BYTES && !budget.hasRoom(MemoryUse.OUTBOUND, 0));
  }

  private synchronized boolean blocksOthers() {
    return (sealedMemory.bytes() > KEPT_BUFFER_BYTES && budget.hasWaiters(MemoryUse.OUTBOUND))
        || (longBytes > 0 && budget.hasWaiters(MemoryUse.LONG_MESSAGES));
  }

  /** Whether the socket has taken anything since this was last asked. */
  synchronized boolean hasProgressed() {
    boolean moved = progressed;
    progressed = false;
    return moved;
  }

  synchronized void close() {
    closed = true;
    seal();
    sealed.forEach(part -> ReferenceCountUtil.release(part.content()));
    sealed.clear();
    onDrained.clear();
    sealedMemory.set(0);
    List.copyOf(longMessages).forEach(this::releaseLong);
    stall.stop();
  }
}
