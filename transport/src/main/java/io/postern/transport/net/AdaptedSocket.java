package io.postern.transport.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Envelope;
import java.util.ArrayDeque;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands between a socket's transport and its {@link ProtocolAdapter}, and is all that the adapter
 * sees of either end. The core writes in the middle of its work, so its frames wait for the flush,
 * and those with which the adapter responds wait until the core has returned.
 *
 * <p>Owned by the channel's event loop, except that the core's thread writes and flushes.
 */
public final class AdaptedSocket {
  private static final Logger LOG = LoggerFactory.getLogger(AdaptedSocket.class);
  private static final int UNHURRIED_MS = 1;

  private final SocketTransport transport;
  private final Channel channel;
  private final FrameWriter writer;
  private final MemoryBudget budget;
  private final AdaptedInput input;
  private final AdaptedOutput output;
  private final MemoryAccount gathered;
  private final StallDetector stall;
  private final String protocol;
  private final ProtocolAdapter adapter;
  private final ArrayDeque<Frame> responses = new ArrayDeque<>(4);
  private boolean inAdapter;
  private boolean reading;
  private boolean flushDue;
  private @Nullable Future<?> unhurriedFlush;
  private boolean closed;

  AdaptedSocket(
      SocketTransport transport,
      Channel channel,
      ReadGate readGate,
      FrameWriter writer,
      MemoryBudget budget,
      ProtocolAdapter.Factory factory) {
    this.transport = transport;
    this.channel = channel;
    this.writer = writer;
    this.budget = budget;
    input = new AdaptedInput(channel, readGate, budget);
    output = new AdaptedOutput(budget);
    gathered = budget.account(MemoryUse.LONG_MESSAGES);
    stall = new StallDetector(channel, this::holdsMemory, this::blocksOthers);
    protocol = factory.protocol();
    // Its client may be silent, by right, until it has agreed on heartbeats.
    channel.config().setOption(ChannelOption.SO_KEEPALIVE, true);
    adapter = factory.open(this);
  }

  public MemoryBudget budget() {
    return budget;
  }

  public @Nullable TlsSession tls() {
    return transport.tls();
  }

  /** Passes a frame to the core, as if the client had sent it. */
  public void toCore(Frame frame) {
    if (reading && responses.isEmpty()) {
      transport.received(frame);
      return;
    }
    if (responses.isEmpty()) {
      later(() -> {});
    }
    responses.add(frame);
  }

  /** Queues bytes for the client. They leave once the current call to the adapter has returned. */
  public void send(byte[] bytes, int offset, int length) {
    writer.writeBytes(bytes, offset, length);
    stall.moved(length);
    flushDue = true;
  }

  /** Runs a task whose output may wait a millisecond, to share a packet with what follows it. */
  public void unhurried(Runnable task) {
    boolean due = flushDue;
    task.run();
    flushDue = due;
    if (unhurriedFlush == null) {
      unhurriedFlush = channel.eventLoop().schedule(this::flush, UNHURRIED_MS, MILLISECONDS);
    }
  }

  /** Leaves unhurried output to the next flush. An answer of the core must be on its way. */
  public void cancelUnhurriedFlush() {
    if (unhurriedFlush != null) {
      unhurriedFlush.cancel(false);
      unhurriedFlush = null;
    }
  }

  /** The message of one of the core's frames has been sent or dropped. */
  public void release(Envelope message) {
    output.release(message);
  }

  /** What a message of the core counts for until it is released. */
  public static long bytesOf(Envelope message) {
    return AdaptedOutput.bytesOf(message);
  }

  /**
   * Counts the {@link #bytesOf} messages that the client's own flow control holds up, or with a
   * negative number no longer does. They stay charged, but the core sends others past them, so the
   * adapter must stop asking for more that would wait with them.
   */
  public void addParked(long bytes) {
    output.addParked(bytes);
  }

  /** The bytes that the client's socket has not yet taken. */
  public long backlogBytes() {
    return writer.unsentBytes();
  }

  /** Runs a task of the adapter once there is no backlog. */
  public void whenDrained(Runnable task) {
    writer.whenDrained(() -> later(task));
  }

  /**
   * Charges for more of a message that arrives in parts, and says whether there was room. The cache
   * gives way in the core's next turn.
   */
  public boolean tryGather(long bytes) {
    MemoryUse use = MemoryUse.LONG_MESSAGES;
    long used = budget.usedBytes(use);
    boolean allowed = used == gathered.bytes() || used + bytes <= budget.limitBytes(use);
    if (!allowed || !(budget.hasRoom(use, bytes) || bytes <= budget.freeBytesWithoutCache())) {
      return false;
    }
    gathered.add(bytes);
    return true;
  }

  /** Charges for a long buffer whether or not there is room, or with a negative number releases. */
  public void addGathered(long bytes) {
    if (!closed) {
      gathered.add(bytes);
    }
  }

  /** Ends a suspension of the input. */
  public void resumeInput() {
    later(() -> input.resume(adapter));
  }

  /** Has a heartbeat written this often, and closes after three silent intervals of the client. */
  public void startHeartbeats(int heartbeatMs, int peerHeartbeatMs) {
    transport.startHeartbeats(heartbeatMs, peerHeartbeatMs);
  }

  /** Sends what is queued, as far as the client takes it at once, and closes the socket. */
  public void close(Refusal why) {
    writer.flush();
    transport.fail(why);
  }

  String protocol() {
    return protocol;
  }

  void read(ByteBuf bytes) {
    stall.moved(bytes.readableBytes());
    asInput(() -> input.read(bytes, adapter));
  }

  /** The core's turn was queued first, so one flush usually serves it and the adapter. */
  void readComplete() {
    if (flushDue) {
      Sockets.runOn(channel, this::flush);
    }
  }

  private void later(Runnable task) {
    Sockets.runOn(
        channel,
        () -> {
          if (!closed) {
            asInput(task);
            transport.inputComplete();
          }
        });
  }

  private void passResponses() {
    for (Frame frame = responses.poll(); frame != null; frame = responses.poll()) {
      transport.received(frame);
    }
  }

  private void asInput(Runnable task) {
    passResponses();
    reading = true;
    call(task);
    reading = false;
  }

  /** Nothing that the adapter throws may reach the core, which would take it for its own fault. */
  private void call(Runnable task) {
    if (closed) {
      return;
    }
    inAdapter = true;
    try {
      task.run();
      adapter.flush();
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
      LOG.error("Closing the {} connection from {}", protocol, transport.peer(), e);
      close(Reason.CONNECTION_BROKEN.because("Its " + protocol + " adapter failed"));
    } finally {
      inAdapter = false;
    }
    if (holdsMemory()) {
      stall.watch();
    } else {
      stall.finished();
    }
  }

  private boolean holdsMemory() {
    return input.holdsMemory() || gathered.bytes() > 0 || output.heldBytes() > 0;
  }

  private boolean blocksOthers() {
    boolean arriving =
        (input.holdsMemory() && budget.hasWaiters(MemoryUse.INBOUND))
            || (gathered.bytes() > 0 && isShortOfLongMessages());
    boolean leaving =
        output.heldBytes() > 0
            && (budget.hasWaiters(MemoryUse.OUTBOUND)
                || budget.hasWaiters(MemoryUse.LONG_MESSAGES));
    return leaving || (arriving && !transport.isPausedByListener());
  }

  /** An adapter refuses a message rather than wait, so a lack of waiters proves nothing. */
  private boolean isShortOfLongMessages() {
    MemoryUse use = MemoryUse.LONG_MESSAGES;
    return budget.hasWaiters(use) || budget.usedBytes(use) > budget.limitBytes(use) / 2;
  }

  void write(Frame frame) {
    output.add(frame);
  }

  void flush() {
    if (!channel.eventLoop().inEventLoop() || inAdapter) {
      Sockets.runOn(channel, this::flush);
      return;
    }
    call(this::passFrames);
    flushDue = false;
    cancelUnhurriedFlush();
    writer.flush();
  }

  private void passFrames() {
    for (Frame frame = output.poll(); frame != null; frame = output.poll()) {
      adapter.write(frame);
    }
  }

  long movingBytes() {
    return output.movingBytes();
  }

  void whenEmpty(Runnable task) {
    output.whenEmpty(task);
  }

  void end() {
    flush();
    call(adapter::end);
    flush();
  }

  void closed() {
    passResponses();
    closed = true;
    stall.stop();
    input.close();
    output.close();
    gathered.set(0);
    adapter.closed();
  }
}
