package io.postern.manager.turn;

import com.carrotsearch.hppc.LongArrayDeque;
import io.postern.manager.turn.FlushQueue.Urgency;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.net.Transport;
import java.util.ArrayDeque;

/**
 * An ordered stream of outgoing frames. Callers say what they send, and its {@link
 * DurabilityBarrier} decides which journal records each frame waits for. Owned by the core's
 * thread.
 */
public final class Outbox {
  /** A session is charged for a list of this many frames. A longer one is freed when it empties. */
  private static final int KEPT_ENTRIES = 256;

  private final Effects effects;

  private final DurabilityBarrier barrier;
  private final Transport transport;
  private final OutputWindow window;
  private ArrayDeque<Frame> frames = new ArrayDeque<>(4);
  private final LongArrayDeque positions = new LongArrayDeque();
  private final GroupCommit.Member groupCommit;
  private int answers;
  private boolean consumes;

  Outbox(
      Effects effects,
      Transport transport,
      OutputWindow window,
      DurabilityBarrier barrier,
      GroupCommit.Member groupCommit) {
    this.effects = effects;
    this.transport = transport;
    this.window = window;
    this.barrier = barrier;
    this.groupCommit = groupCommit;
  }

  /** Another outbox on the same transport, which keeps its own order and waits for no other. */
  public Outbox sibling() {
    return effects.outbox(transport, window);
  }

  /** The window that all the streams of its transport share. */
  public OutputWindow window() {
    return window;
  }

  /** Marks this as a consumer's outbox, whose answers are flushed first. */
  public void markConsuming() {
    consumes = true;
  }

  /** Says that its session has asked for messages, whose delivery may need a sync. */
  public void creditGranted() {
    groupCommit.requested();
  }

  /** Marks the start of a request, so that its answer can wait for the records that it writes. */
  public void beginRequest() {
    barrier.requestBegins();
  }

  /** Whether the request that has begun has written any record. */
  public boolean requestHasWritten() {
    return barrier.ownRecords() != 0;
  }

  /** Ends a send that gets no answer. The answer to a later drain stands for it. */
  public void endAsyncSend() {
    barrier.asyncSendEnds();
  }

  /** Answers a request, unless that wants no answer. */
  public void answer(Frame request, ManagerFrame answer) {
    if (answer.request() != Frame.NO_REQUEST) {
      sendAfter(barrier.ofAnswer(request, answer), answer);
    }
  }

  /**
   * Answers that a request is refused. If it wants no answer, this throws, to close the connection.
   */
  public void refuse(Frame request, int number, Refusal why) {
    if (number == Frame.NO_REQUEST) {
      throw why;
    }
    answer(request, Refused.of(number, why));
  }

  /** Answers a request that had already been carried out when it came. */
  public void answerRepeat(ManagerFrame answer) {
    sendAfter(barrier.ofRepeatedAnswer(), answer);
  }

  /** Sends a delivery from a queue, given that queue's {@code visibleAfter}. */
  public void deliver(Deliver delivery, long visibleAfter) {
    sendAfter(barrier.ofDelivery(delivery, visibleAfter), delivery);
  }

  /** Sends any other frame: a greeting, a notice, or a frame of a channel. */
  public void send(Frame frame) {
    sendAfter(barrier.ofOther(frame), frame);
  }

  /** Sends a frame after those of all outboxes, which are released before deferred tasks. */
  public void sendLast(Frame frame) {
    effects.whenDurable(() -> send(frame));
  }

  private void sendAfter(long position, Frame frame) {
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
      groupCommit.requested();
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
        groupCommit.answered();
      }
    }
    if (frames.isEmpty() && positions.buffer.length > KEPT_ENTRIES) {
      frames = new ArrayDeque<>(4);
      positions.release();
    }
    return frames.isEmpty();
  }

  void discard() {
    frames.forEach(frame -> window.hold(frame, -1));
    frames.clear();
  }
}
