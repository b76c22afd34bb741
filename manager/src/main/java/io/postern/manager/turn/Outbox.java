package io.postern.manager.turn;

import com.carrotsearch.hppc.LongArrayDeque;
import io.postern.manager.state.Log;
import io.postern.manager.turn.Effects.Urgency;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.net.Transport;
import java.util.ArrayDeque;

/**
 * An ordered stream of outgoing frames. Each waits until the journal records that it depends on are
 * durable. Owned by the core's thread.
 */
public final class Outbox {
  /** A session is charged for a list of this many frames. A longer one is freed when it empties. */
  private static final int KEPT_ENTRIES = 256;

  private final Effects effects;
  private final Log log;
  private final Transport transport;
  private final OutputWindow window;
  private ArrayDeque<Frame> frames = new ArrayDeque<>(4);
  private final LongArrayDeque positions = new LongArrayDeque();
  private final GroupCommitWindow.SessionHistory history = new GroupCommitWindow.SessionHistory();
  private int answers;
  private boolean consumes;

  Outbox(Effects effects, Log log, Transport transport, OutputWindow window) {
    this.window = window;
    this.effects = effects;
    this.log = log;
    this.transport = transport;
  }

  /** Another outbox on the same transport, which keeps its own order and waits for no other. */
  public Outbox sibling() {
    return new Outbox(effects, log, transport, window);
  }

  /** The window that all the streams of its transport share. */
  public OutputWindow window() {
    return window;
  }

  /** Marks this as a consumer's outbox, whose answers are flushed first. */
  public void serveConsumer() {
    consumes = true;
  }

  /** Says that its session has asked for messages, whose delivery may need a sync. */
  public void creditGranted() {
    effects.requested(history);
  }

  /** Sends a frame that depends on no record. */
  public void send(Frame frame) {
    sendAfter(0, frame);
  }

  /** Sends a frame that depends on all that has been written so far. */
  public void sendWhenDurable(Frame frame) {
    sendAfter(log.last(), frame);
  }

  public void sendAfter(long position, Frame frame) {
    if (frames.isEmpty()) {
      if (effects.isDurable(position)) {
        write(frame);
        return;
      }
      effects.await(this);
    }
    frames.add(frame);
    window.hold(frame, 1);
    positions.addLast(position);
    if (isAnswer(frame) && answers++ == 0) {
      effects.requested(history);
    }
  }

  private void write(Frame frame) {
    transport.write(frame);
    Urgency ofAnswer = consumes ? Urgency.ANSWERED_CONSUMER : Urgency.ANSWERED;
    effects.wrote(transport, isAnswer(frame) ? ofAnswer : Urgency.UNSOLICITED);
  }

  private static boolean isAnswer(Frame frame) {
    return frame instanceof ManagerFrame managerFrame && managerFrame.request() != Frame.NO_REQUEST;
  }

  /** Sends the frames that are now durable, and says whether none is left. */
  boolean release(long durable) {
    while (!frames.isEmpty() && positions.getFirst() <= durable) {
      positions.removeFirst();
      Frame frame = frames.remove();
      window.hold(frame, -1);
      write(frame);
      if (isAnswer(frame) && --answers == 0) {
        effects.answered(history);
      }
    }
    if (frames.isEmpty() && positions.buffer.length > KEPT_ENTRIES) {
      frames = new ArrayDeque<>(4);
      positions.release();
    }
    return frames.isEmpty();
  }
}
