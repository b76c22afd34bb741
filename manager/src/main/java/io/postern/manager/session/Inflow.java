package io.postern.manager.session;

import io.postern.manager.queue.Bodies;
import io.postern.transport.frame.Frame;
import io.postern.transport.link.Link;
import io.postern.transport.message.Envelope;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Paces one link's frames by the disk. A long message waits, with all that follows it, until it has
 * been staged; and a link that sends while the journal is far behind is not read until that has
 * caught up.
 *
 * <p>Owned by the core's thread.
 */
final class Inflow {

  private final Services services;
  private final Bodies bodies;
  private final Link link;
  private final Predicate<Frame> worthStaging;
  private final Consumer<Frame> sink;

  /** The first is being staged. The others had been read before reading paused. */
  private final ArrayDeque<Frame> held = new ArrayDeque<>(1);

  private boolean sentMessages;

  Inflow(Services services, Link link, Predicate<Frame> worthStaging, Consumer<Frame> sink) {
    this.worthStaging = worthStaging;
    this.services = services;
    this.link = link;
    this.sink = sink;
    bodies = services.queues().bodies();
  }

  void add(Frame frame) {
    sentMessages |= frame.message() != null;
    if (!held.isEmpty()) {
      held.add(frame);
    } else if (stages(frame)) {
      held.add(frame);
      link.pauseReading(true);
      stageFirst();
    } else {
      sink.accept(frame);
    }
  }

  private boolean stages(Frame frame) {
    Envelope message = frame.message();
    return message != null && bodies.needsStaging(message) && worthStaging.test(frame);
  }

  private void stageFirst() {
    bodies.staging().stage(Objects.requireNonNull(held.element().message()), this::staged);
  }

  private void staged() {
    do {
      sink.accept(held.remove());
    } while (!held.isEmpty() && !stages(held.element()));
    if (held.isEmpty()) {
      link.pauseReading(false);
    } else {
      stageFirst();
    }
  }

  void caughtUp() {
    if (sentMessages && services.log().isGroupFull()) {
      link.pauseReading(true);
      services.effects().whenDurable(() -> link.pauseReading(false));
    }
    sentMessages = false;
  }
}
