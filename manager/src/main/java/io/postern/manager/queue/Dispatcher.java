package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import io.postern.manager.state.Slots;
import io.postern.transport.message.Envelope;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Hands one queue's messages to its readers, in turns. Owned by the core's thread. */
final class Dispatcher {
  /** The most messages looked at before other queues and the sockets have their turn. */
  private static final int STEPS = 4096;

  /** An index is searched from its start each time, so an id that misses often needs a cursor. */
  private static final int MAX_INDEX_MISSES = 32;

  private final LocalQueue queue;
  private final Queues queues;
  private final Slots slots;

  /** The readers with room, the one that has waited longest first. */
  private final ArrayDeque<Reader> ready = new ArrayDeque<>(2);

  private final List<Reader> unserved = new ArrayList<>();
  private boolean awake;
  private boolean running;
  private boolean reading;
  private int pauses;
  private int stepsLeft;

  private enum Result {
    DELIVERED,
    NOTHING,
    /** There may be a message, but it is on disk or beyond this turn's steps. */
    NOT_YET
  }

  Dispatcher(LocalQueue queue, Queues queues) {
    this.queue = queue;
    this.queues = queues;
    slots = queues.slots();
  }

  void add(Reader reader) {
    if (reader.attached && !reader.ready) {
      reader.ready = true;
      ready.add(reader);
    }
    wake();
  }

  void remove(Reader reader) {
    if (reader.ready) {
      reader.ready = false;
      ready.remove(reader);
    }
  }

  void wake() {
    if (!awake && (running || !ready.isEmpty())) {
      awake = true;
      queues.schedule(this);
    }
  }

  /** Stops all taking, or lets it go on once every pause is over. */
  void pause(boolean paused) {
    pauses += paused ? 1 : -1;
    wake();
  }

  void run() {
    awake = false;
    running = true;
    stepsLeft = STEPS;
    while (stepsLeft > 0 && !ready.isEmpty()) {
      Reader reader = ready.remove();
      Result result = reader.wantsMore() ? serve(reader) : Result.NOTHING;
      if (!reader.attached) {
        continue;
      }
      if (result == Result.DELIVERED || (result == Result.NOT_YET && stepsLeft <= 0)) {
        ready.add(reader);
        continue;
      }
      if (result == Result.NOTHING) {
        reader.caughtUp();
      }
      reader.ready = reader.attached && reader.wantsMore();
      if (reader.ready) {
        unserved.add(reader);
      }
    }
    for (Reader reader : unserved) {
      if (reader.attached) {
        ready.add(reader);
      }
    }
    unserved.clear();
    running = false;
    if (stepsLeft <= 0) {
      queues.scheduler().soon(this::wake);
    }
  }

  private Result serve(Reader reader) {
    if (!queue.settings().getEnabled() || (pauses > 0 && reader.takes())) {
      return Result.NOTHING;
    }
    int passed = NONE;
    int misses = 0;
    while (stepsLeft > 0) {
      stepsLeft--;
      IdIndex index =
          reader.indexed ? queue.backlog.index(reader.filter.id(), queues.budget()) : null;
      boolean indexed = index != null;
      reader.indexed = indexed;
      int slot =
          index != null
              ? index.next(reader.filter.idHash(), passed)
              : queue.backlog.firstAfter(reader.cursor);
      if (slot == NONE) {
        return Result.NOTHING;
      }
      if (queues.expiry().expireIfDue(slot)) {
        passed = NONE;
        continue;
      }
      if (!reader.hasRoomFor(slot)) {
        return Result.NOT_YET;
      }
      Envelope message = slots.body(slot);
      if (message == null) {
        read(slot, indexed);
        return Result.NOT_YET;
      }
      if (offer(reader, slot, message)) {
        return Result.DELIVERED;
      }
      if (indexed) {
        passed = slot;
        reader.indexed = ++misses < MAX_INDEX_MISSES;
      } else {
        pass(reader, slot);
      }
    }
    return Result.NOT_YET;
  }

  private boolean offer(Reader reader, int slot, Envelope message) {
    if (!reader.filter.accepts(message)) {
      return false;
    }
    if (!reader.takes()) {
      pass(reader, slot);
    } else if (message.grouped() && !queue.groups.claim(slot, message, reader)) {
      return false;
    } else {
      queue.backlog.unlink(slot);
      // A delivery report is made from the content, in the turn that consumes the message.
      if (!slots.has(slot, Slots.REPORTED)) {
        queues.bodies().dropIfShort(slot);
      }
    }
    reader.deliver(slot, message);
    return true;
  }

  private void pass(Reader reader, int slot) {
    queue.backlog.pass(reader.cursor, slot);
    queues.bodies().dropIfShort(slot);
  }

  private void read(int slot, boolean alone) {
    if (!reading) {
      reading = true;
      queues
          .bodies()
          .readAhead(
              slot,
              alone,
              () -> {
                reading = false;
                wake();
              });
    }
  }
}
