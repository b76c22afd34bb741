package io.postern.manager.turn;

import io.postern.manager.state.Log;
import io.postern.transport.link.Link;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Holds back whatever the outside could see until the records behind it are on disk, and flushes
 * each link once a turn.
 *
 * <p>Owned by the core's thread.
 */
public final class Effects {
  private final Log log;
  private final List<Outbox> waiting = new ArrayList<>();
  private final ArrayDeque<Deferred> deferred = new ArrayDeque<>();
  private final Set<Link> toConsumers = new LinkedHashSet<>();
  private final Set<Link> toOthers = new LinkedHashSet<>();
  private long released;

  private record Deferred(long position, Runnable task) {}

  public Effects(Log log) {
    this.log = log;
    released = log.journal().durable();
  }

  /** A new stream of frames on a link, which keeps its own order and waits for no other. */
  public Outbox outbox(Link link) {
    return new Outbox(this, log, link);
  }

  /** Runs a task once all that is written so far is durable: at once, if it is already. */
  public void whenDurable(Runnable task) {
    if (log.last() <= released) {
      task.run();
    } else {
      deferred.add(new Deferred(log.last(), task));
    }
  }

  /** Lets go of all that the journal has caught up with. */
  public void release() {
    long durable = log.journal().durable();
    if (durable == released) {
      return;
    }
    released = durable;
    waiting.removeIf(outbox -> outbox.release(durable));
    while (!deferred.isEmpty() && deferred.peek().position() <= durable) {
      deferred.remove().task().run();
    }
  }

  /** Consumers hear first, so that their next acknowledgements are in time for the next sync. */
  public void flush() {
    flush(toConsumers);
    flush(toOthers);
  }

  private static void flush(Set<Link> unflushed) {
    if (!unflushed.isEmpty()) {
      Link[] links = unflushed.toArray(new Link[0]);
      unflushed.clear();
      for (Link link : links) {
        link.flush();
      }
    }
  }

  boolean isDurable(long position) {
    return position <= released;
  }

  void await(Outbox outbox) {
    waiting.add(outbox);
  }

  void wrote(Link link, boolean consumes) {
    (consumes ? toConsumers : toOthers).add(link);
  }
}
