package io.postern.manager.session;

import static io.postern.manager.state.QueuedMessages.NONE;

import io.postern.manager.queue.MessageCache;
import io.postern.manager.queue.Staging;
import io.postern.manager.state.Log;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.OutputWindow;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.Outcome;
import io.postern.transport.frame.SessionFrame.SettleDelivery;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Envelope;
import io.postern.transport.net.Transport;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Applies the disk's back-pressure to one transport. A message waits, with all that follows it,
 * while the journal is behind or room is being reclaimed; a long one also waits until it has been
 * staged. A reject waits for the journal too, and until its message has been read. The transport is
 * not read meanwhile.
 *
 * <p>Owned by the core's thread.
 */
public final class InboundFlowControl {

  private final Log log;
  private final Effects effects;
  private final MessageCache cache;
  private final Staging staging;
  private final Transport transport;
  private final FrameHandler handler;

  /** The first is waiting. The others had been read before reading paused. */
  private final ArrayDeque<PendingFrame> pending = new ArrayDeque<>(1);

  /** Takes the frames, in the order in which they came. */
  public interface FrameHandler {
    /** Whether a frame's message is authorised, and will be stored as it came. */
    boolean takesAsItIs(Frame frame);

    /** The slot of the unsettled delivery that a frame names, or NONE. */
    int slotOf(SettleDelivery frame);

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
    staging = cache.staging();
    this.transport = transport;
    this.handler = handler;
  }

  void add(Frame frame) {
    if (!pending.isEmpty()) {
      hold(new PendingFrame(frame, null));
      return;
    }
    Runnable wait = waitFor(frame, log.isBatchFull());
    if (wait == null) {
      handler.handle(frame);
    } else {
      hold(new PendingFrame(frame, null));
      transport.pauseReading(true);
      wait.run();
    }
  }

  void addSkipped(Frame frame, Refusal why) {
    if (pending.isEmpty()) {
      handler.refuseSkipped(frame, why);
    } else {
      hold(new PendingFrame(frame, why));
    }
  }

  /** The task that begins a frame's wait, or null if the frame need not wait. */
  private @Nullable Runnable waitFor(Frame frame, boolean batchFull) {
    Envelope message = frame.message();
    int rejected =
        frame instanceof SettleDelivery settle && settle.outcome() == Outcome.REJECT
            ? handler.slotOf(settle)
            : NONE;
    if (message == null && rejected == NONE) {
      return null;
    } else if (batchFull) {
      return () -> effects.whenDurable(this::admitFirst);
    } else if (message == null) {
      return cache.isWorthLoading(rejected) ? () -> cache.load(rejected, this::admitFirst) : null;
    } else if (cache.needsStaging(message) && handler.takesAsItIs(frame)) {
      return () -> staging.stage(message, this::resume);
    } else if (cache.mustWaitForDisk(message)) {
      return () -> staging.diskWaiters().await(message.size(), this::resume);
    }
    return null;
  }

  private void hold(PendingFrame input) {
    pending.add(input);
    charge(input.frame(), 1);
  }

  private void charge(Frame frame, int sign) {
    long bytes = OutputWindow.heapBytesOf(frame);
    log.budget().charge(log.budget().useFor(MemoryUse.INBOUND, bytes), sign * bytes);
  }

  /**
   * The first frame proceeds even if other transports have filled the write batch again, so that
   * none starves.
   */
  private void admitFirst() {
    Runnable wait = waitFor(pending.element().frame(), false);
    if (wait == null) {
      resume();
    } else {
      wait.run();
    }
  }

  private void resume() {
    Runnable wait = null;
    while (wait == null) {
      PendingFrame input = pending.remove();
      charge(input.frame(), -1);
      if (input.whySkipped() == null) {
        handler.handle(input.frame());
      } else {
        handler.refuseSkipped(input.frame(), input.whySkipped());
      }
      PendingFrame next = pending.peek();
      if (next == null) {
        transport.pauseReading(false);
        return;
      }
      wait = next.whySkipped() == null ? waitFor(next.frame(), log.isBatchFull()) : null;
    }
    wait.run();
  }
}
