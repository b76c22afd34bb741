package io.postern.transport.net;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.codec.DecoderException;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Envelope;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/**
 * Decodes what a channel reads, within the memory budget. A frame that comes in parts is charged
 * before it is allocated. The channel is not read while a frame waits for memory, and a message
 * that cannot have any is skipped.
 *
 * <p>The channel's event loop owns it, except that a {@link DirectRead} passes {@link #read} to the
 * reading thread.
 */
final class FrameReader implements FrameDecoder.Sink {
  /** Zeroing a longer array would stall the event loop, so another thread allocates it. */
  private static final int ALLOCATED_IN_PLACE_BYTES = 2 * 1024 * 1024;

  private static final Executor ALLOCATOR =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          SECONDS,
          new LinkedBlockingQueue<>(),
          new DefaultThreadFactory("postern-allocator", true));

  /** Decoded fields are strings, held in addition to their encoded form. */
  private static final int HEAP_BYTES_PER_FIELD_BYTE = 4;

  /** How long a frame waits for the cache to shrink before its message is skipped. */
  private static final int MEMORY_WAIT_SECONDS = 2;

  private final Channel channel;
  private final ReadGate readGate;
  private final MemoryBudget budget;
  private final Owner owner;

  /** Whether frames go on by a {@link HandOff}, to a loop that uses the budget at the same time. */
  private final boolean handsOff;

  private final FrameDecoder decoder = new FrameDecoder(this);
  private final MemoryAccount leftOver;
  private final StallDetector stall;
  private boolean acquiringMemory;
  private boolean closed;
  private MemoryBudget.@Nullable MemoryRequest memoryRequest;
  private @Nullable Refusal whySkipping;

  /** What the arriving frame needs, and whether that has been charged. */
  private MemoryUse use = MemoryUse.INBOUND;

  private long neededBytes;
  private boolean charged;

  /** The transport that a reader works for. */
  interface Owner {
    void received(Frame frame);

    void skipped(Frame frame, int messageBytes, Refusal why);

    void readComplete();

    /** Whether this end paused the input, so that a stall is not the peer's fault. */
    boolean isPausedByListener();
  }

  FrameReader(
      Channel channel, ReadGate readGate, MemoryBudget budget, Owner owner, boolean handsOff) {
    this.handsOff = handsOff;
    this.channel = channel;
    this.readGate = readGate;
    this.budget = budget;
    this.owner = owner;
    leftOver = budget.account(MemoryUse.PAUSED_INPUT);
    stall =
        new StallDetector(
            channel, () -> charged, () -> budget.hasWaiters(use) && !owner.isPausedByListener());
  }

  /** Lifts the small frame limit of the handshake. Any thread may call it. */
  void establish() {
    decoder.establish();
  }

  /** Passes on the frames that these bytes complete. Bad input fails the channel. */
  void read(ByteBuf bytes) {
    stall.moved(bytes.readableBytes());
    try {
      decoder.decode(bytes);
    } catch (RuntimeException e) {
      fail(e);
    }
  }

  private void fail(RuntimeException cause) {
    channel.pipeline().fireExceptionCaught(new DecoderException(cause));
  }

  @Override
  public boolean mayAllocate(int fieldBytes, int messageBytes) {
    neededBytes = heapBytesOf(fieldBytes, messageBytes);
    use = budget.useFor(MemoryUse.INBOUND, neededBytes);
    charged = messageBytes <= ALLOCATED_IN_PLACE_BYTES && budget.tryCharge(use, neededBytes);
    return charged;
  }

  /** The memory of the frame that is being passed on. */
  long heapBytesOf(Frame frame) {
    Envelope message = frame.message();
    return heapBytesOf(decoder.fieldBytes(), message == null ? 0 : message.size());
  }

  private static long heapBytesOf(int fieldBytes, int messageBytes) {
    return (long) HEAP_BYTES_PER_FIELD_BYTE * fieldBytes + MemoryBudget.heapBytesOf(messageBytes);
  }

  @Override
  public void decoded(Frame frame) {
    // A listener that keeps the frame charges for it, and must not find it counted twice. A
    // hand-off must charge first, or the other loop could give the memory away in between.
    if (!handsOff) {
      release();
    }
    owner.received(frame);
    release();
  }

  @Override
  public void skipped(Frame frame) {
    owner.skipped(frame, decoder.messageBytes(), Objects.requireNonNull(whySkipping));
  }

  private void release() {
    if (charged) {
      charged = false;
      stall.finished();
      budget.charge(use, -neededBytes);
    }
  }

  /** Whether a frame waits for memory, which only the event loop can find. */
  boolean needsMemory() {
    return decoder.needsMemory();
  }

  /** Follows each {@link #read}, on the event loop: finds memory for a frame that needs it. */
  void afterRead() {
    if (closed) {
      return;
    }
    leftOver.set(decoder.leftOverBytes());
    if (charged) {
      stall.watch();
    }
    if (!acquiringMemory && decoder.needsMemory()) {
      acquiringMemory = true;
      readGate.pause(true);
      acquireMemory();
    }
  }

  private void acquireMemory() {
    if (neededBytes > budget.longestMessageBytes()) {
      skip(Reason.MSG_TOO_BIG_FOR_Q_MGR, "is too long for the heap. Enlarge that");
    } else if (!handsOff && budget.tryCharge(use, neededBytes)) {
      allocate();
    } else {
      // The main loop grants it, between its own uses of the budget.
      memoryRequest =
          budget.request(use, neededBytes, false, () -> Sockets.runOn(channel, this::allocate));
      scheduleTimeout(memoryRequest);
    }
  }

  /**
   * Waits on while other buffers hold the memory, since those finish or are closed, or while only
   * the grant is late. Queued messages may hold it for ever.
   */
  private void scheduleTimeout(MemoryBudget.MemoryRequest waiting) {
    Runnable check =
        () -> {
          boolean hopeful = budget.usedBytes(use) > 0 || budget.hasRoom(use, neededBytes);
          if (waiting.equals(memoryRequest) && hopeful) {
            scheduleTimeout(waiting);
          } else if (waiting.cancel()) {
            memoryRequest = null;
            skipForNow();
          }
        };
    channel.eventLoop().schedule(check, MEMORY_WAIT_SECONDS, SECONDS);
  }

  private void allocate() {
    memoryRequest = null;
    charged = true;
    if (closed) {
      release();
      return;
    }
    int length = decoder.messageBytes();
    CompletableFuture.supplyAsync(() -> new byte[length], ALLOCATOR)
        .whenComplete((message, outOfMemory) -> Sockets.runOn(channel, () -> allocated(message)));
  }

  private void allocated(byte @Nullable [] message) {
    if (closed) {
      return;
    }
    if (message == null) {
      release();
      skipForNow();
    } else {
      decoder.proceed(message);
      resume();
    }
  }

  private void skipForNow() {
    skip(
        Reason.Q_SPACE_NOT_AVAILABLE, "does not fit in the heap. Enlarge that, or free some of it");
  }

  private void skip(Reason reason, String problem) {
    if (decoder.fieldBytes() > FrameDecoder.SHORT_BYTES) {
      // Only the fields say which request to refuse.
      fail(
          new IllegalArgumentException(
              "a request of " + decoder.fieldBytes() + " bytes " + problem));
      return;
    }
    whySkipping = reason.because("A message of " + decoder.messageBytes() + " bytes " + problem);
    decoder.skipMessage();
    resume();
  }

  private void resume() {
    acquiringMemory = false;
    read(Unpooled.EMPTY_BUFFER);
    owner.readComplete();
    afterRead();
    readGate.pause(false);
  }

  void close() {
    closed = true;
    stall.stop();
    if (memoryRequest != null) {
      memoryRequest.cancel();
      memoryRequest = null;
    }
    release();
    leftOver.set(0);
  }
}
