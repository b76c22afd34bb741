package io.postern.manager.session;

import io.postern.manager.queue.MessageCache;
import io.postern.manager.state.Log;
import io.postern.manager.turn.Effects;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Envelope;
import io.postern.transport.net.Transport;
import java.util.ArrayDeque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Applies the disk's back-pressure to one transport. A message waits, with all that follows it,
 * while the journal is behind or room is being reclaimed; a long one also waits until it has been
 * staged. The transport is not read meanwhile.
 *
 * <p>Owned by the core's thread.
 */
public final class InboundFlowControl {
  private static final int FRAME_OVERHEAD = 100;

  private final Log log;
  private final Effects effects;
  private final MessageCache cache;
  private final Transport transport;
  private final FrameHandler handler;

  /** The first is waiting. The others had been read before reading paused. */
  private final ArrayDeque<PendingFrame> pending = new ArrayDeque<>(1);

  /** Takes the frames, in the order in which they came. */
  public interface FrameHandler {
    /** Whether a frame's message is authorised, and will be stored as it came. */
    boolean takesAsItIs(Frame frame);

    void handle(Frame frame);

    /** Refuses a frame whose message found no memory. */
    void refuseSkipped(Frame frame, Refusal why);
  }

  private record PendingFrame(Frame frame, @Nullable Refusal whySkipped) {}

  public InboundFlowControl(
      Log log, Effects effects, MessageCache cache, Transport transport, FrameHandler handler) {
    this.log = log;
    this.effects = effects;
    this.cache = cache;
    this.transport = transport;
    this.handler = handler;
  }

  void add(Frame frame) {
    if (!pending.isEmpty()) {
      hold(new PendingFrame(frame, null));
    } else if (mustWait(frame)) {
      hold(new PendingFrame(frame, null));
      transport.pauseReading(true);
      awaitFirst();
    } else {
      handler.handle(frame);
    }
  }

  void addSkipped(Frame frame, Refusal why) {
    if (pending.isEmpty()) {
      handler.refuseSkipped(frame, why);
    } else {
      hold(new PendingFrame(frame, why));
    }
  }

  private boolean mustWait(Frame frame) {
    Envelope message = frame.message();
    return message != null
        && (log.isBatchFull() || cache.mustWaitForDisk(message) || needsStaging(frame));
  }

  private boolean needsStaging(Frame frame) {
    Envelope message = frame.message();
    return message != null && cache.needsStaging(message) && handler.takesAsItIs(frame);
  }

  private void hold(PendingFrame input) {
    pending.add(input);
    charge(input.frame(), 1);
  }

  private void charge(Frame frame, int sign) {
    Envelope message = frame.message();
    long bytes = FRAME_OVERHEAD + (message == null ? 0 : MemoryBudget.heapBytesOf(message.size()));
    log.budget().charge(log.budget().useFor(MemoryUse.INBOUND, bytes), sign * bytes);
  }

  private void awaitFirst() {
    if (log.isBatchFull()) {
      effects.whenDurable(this::admitFirst);
    } else {
      admitFirst();
    }
  }

  /**
   * The first frame proceeds even if other transports have filled the write batch again, so that
   * none starves.
   */
  private void admitFirst() {
    Frame first = pending.element().frame();
    Envelope message = Objects.requireNonNull(first.message());
    if (needsStaging(first)) {
      cache.staging().stage(message, this::resume);
    } else if (cache.mustWaitForDisk(message)) {
      cache.staging().diskWaiters().await(message.size(), this::resume);
    } else {
      resume();
    }
  }

  private void resume() {
    do {
      PendingFrame input = pending.remove();
      charge(input.frame(), -1);
      if (input.whySkipped() == null) {
        handler.handle(input.frame());
      } else {
        handler.refuseSkipped(input.frame(), input.whySkipped());
      }
    } while (!pending.isEmpty() && !mustWait(pending.element()));
    if (pending.isEmpty()) {
      transport.pauseReading(false);
    } else {
      awaitFirst();
    }
  }

  private boolean mustWait(PendingFrame input) {
    return input.whySkipped() == null && mustWait(input.frame());
  }
}
