package io.postern.manager.turn;

import com.carrotsearch.hppc.LongArrayDeque;
import io.postern.manager.state.Log;
import io.postern.transport.frame.Frame;
import io.postern.transport.link.Link;
import java.util.ArrayDeque;

/** Frames that leave in order, each once its position is durable. Owned by the core's thread. */
public final class Outbox {
  private final Effects effects;
  private final Log log;
  private final Link link;
  private final ArrayDeque<Frame> frames = new ArrayDeque<>(4);
  private final LongArrayDeque positions = new LongArrayDeque();
  private boolean consumes;

  Outbox(Effects effects, Log log, Link link) {
    this.effects = effects;
    this.log = log;
    this.link = link;
  }

  /** Says that it serves a consumer. */
  public void serveConsumer() {
    consumes = true;
  }

  /** Sends a frame that rests on no record. */
  public void send(Frame frame) {
    sendAfter(0, frame);
  }

  /** Sends a frame that rests on all that has been written so far. */
  public void sendWhenDurable(Frame frame) {
    sendAfter(log.last(), frame);
  }

  public void sendAfter(long position, Frame frame) {
    if (frames.isEmpty()) {
      if (effects.isDurable(position)) {
        link.write(frame);
        effects.wrote(link, consumes);
        return;
      }
      effects.await(this);
    }
    frames.add(frame);
    positions.addLast(position);
  }

  /** Sends what may now go, and says whether that was all. */
  boolean release(long durable) {
    if (positions.getFirst() <= durable) {
      effects.wrote(link, consumes);
    }
    while (!frames.isEmpty() && positions.getFirst() <= durable) {
      positions.removeFirst();
      link.write(frames.remove());
    }
    return frames.isEmpty();
  }
}
