package io.postern.manager.session;

import io.postern.manager.queue.Bodies;
import io.postern.manager.state.Log;
import io.postern.manager.turn.Effects;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.link.Link;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.Use;
import io.postern.transport.message.Envelope;
import java.util.ArrayDeque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Paces one link's frames by the disk. A message waits, with all that follows it, while the journal
 * is behind or room is being reclaimed; a long one also waits until it has been staged. The link is
 * not read meanwhile.
 *
 * <p>Owned by the core's thread.
 */
final class Inflow {
  private static final int FRAME_OVERHEAD = 100;

  private final Log log;
  private final Effects effects;
  private final Bodies bodies;
  private final Link link;
  private final Handler handler;

  /** The first is waiting. The others had been read before reading paused. */
  private final ArrayDeque<Held> held = new ArrayDeque<>(1);

  /** Takes the frames, in the order in which they came. */
  interface Handler {
    /** Whether a frame's message is authorised, and will be stored as it came. */
    boolean takesAsItIs(Frame frame);

    void handle(Frame frame);

    /** Refuses a frame whose message found no memory. */
    void refuseSkipped(Frame frame, Refusal why);
  }

  private record Held(Frame frame, @Nullable Refusal whySkipped) {}

  Inflow(Services services, Link link, Handler handler) {
    this.link = link;
    this.handler = handler;
    log = services.log();
    effects = services.effects();
    bodies = services.queues().bodies();
  }

  void add(Frame frame) {
    if (!held.isEmpty()) {
      hold(new Held(frame, null));
    } else if (mustWait(frame)) {
      hold(new Held(frame, null));
      link.pauseReading(true);
      awaitFirst();
    } else {
      handler.handle(frame);
    }
  }

  void addSkipped(Frame frame, Refusal why) {
    if (held.isEmpty()) {
      handler.refuseSkipped(frame, why);
    } else {
      hold(new Held(frame, why));
    }
  }

  private boolean mustWait(Frame frame) {
    Envelope message = frame.message();
    return message != null
        && (log.isGroupFull() || bodies.mustWaitForDisk(message) || needsStaging(frame));
  }

  private boolean needsStaging(Frame frame) {
    Envelope message = frame.message();
    return message != null && bodies.needsStaging(message) && handler.takesAsItIs(frame);
  }

  private void hold(Held input) {
    held.add(input);
    charge(input.frame(), 1);
  }

  private void charge(Frame frame, int sign) {
    Envelope message = frame.message();
    long bytes = FRAME_OVERHEAD + (message == null ? 0 : MemoryBudget.heapBytesOf(message.size()));
    log.budget().charge(log.budget().useFor(Use.INBOUND, bytes), sign * bytes);
  }

  private void awaitFirst() {
    if (log.isGroupFull()) {
      effects.whenDurable(this::admitFirst);
    } else {
      admitFirst();
    }
  }

  /** It goes even if other links have filled the group again, so that none of them starves. */
  private void admitFirst() {
    Frame first = held.element().frame();
    Envelope message = Objects.requireNonNull(first.message());
    if (needsStaging(first)) {
      bodies.staging().stage(message, this::resume);
    } else if (bodies.mustWaitForDisk(message)) {
      bodies.staging().roomWaiters().await(message.size(), this::resume);
    } else {
      resume();
    }
  }

  private void resume() {
    do {
      Held input = held.remove();
      charge(input.frame(), -1);
      if (input.whySkipped() == null) {
        handler.handle(input.frame());
      } else {
        handler.refuseSkipped(input.frame(), input.whySkipped());
      }
    } while (!held.isEmpty() && !mustWait(held.element()));
    if (held.isEmpty()) {
      link.pauseReading(false);
    } else {
      awaitFirst();
    }
  }

  private boolean mustWait(Held input) {
    return input.whySkipped() == null && mustWait(input.frame());
  }
}
