package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import io.postern.manager.state.Slots;
import io.postern.transport.message.Envelope;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Delivers one queue's messages to its readers, round-robin. Only a ready reader costs any time. A
 * reader is in one of these states, and {@link #add} makes it ready from any of them:
 *
 * <ul>
 *   <li><b>Ready:</b> it is served in its turn, one message at a time.
 *   <li><b>Idle:</b> it has found nothing, and waits for a message that it would take.
 *   <li><b>Watching:</b> it only browses, has found nothing, and waits for any message.
 *   <li><b>Held:</b> it waits for a redelivery delay to end, or for gets to be enabled.
 *   <li><b>Blocked:</b> it waits a moment, for a read from disk or the end of a suspension.
 *   <li><b>Full:</b> it has no credit or no memory. The dispatcher forgets it until it is added
 *       again.
 * </ul>
 *
 * <p>Owned by the core's thread.
 */
final class Dispatcher {
  private final LocalQueue queue;
  private final Queues queues;
  private final Slots slots;
  private final Cursors cursors;

  /** Longest-waiting first. A detached reader is skipped. */
  private final ArrayDeque<QueueReader> ready = new ArrayDeque<>(2);

  private final IdleReaders idle;
  private final Set<QueueReader> watching = new LinkedHashSet<>();
  private final Set<QueueReader> held = new LinkedHashSet<>();
  private final Set<QueueReader> blocked = new LinkedHashSet<>();
  private boolean awake;
  private boolean reading;
  private int suspensions;
  private int stepsLeft;

  /** The state that a reader's turn leaves it in. */
  private enum DispatchResult {
    READY,
    NOTHING_FOUND,
    HELD,
    BLOCKED,
    NO_CREDIT,
    NO_MEMORY
  }

  Dispatcher(LocalQueue queue, Queues queues) {
    this.queue = queue;
    this.queues = queues;
    slots = queues.slots();
    cursors = queue.backlog.cursors;
    idle = new IdleReaders(slots, cursors);
  }

  void add(QueueReader reader) {
    if (reader.attached && !reader.ready) {
      remove(reader);
      if (wouldOnlyBecomeIdle(reader)) {
        idle.add(reader);
      } else {
        reader.ready = true;
        ready.add(reader);
        wake();
      }
    }
  }

  /** Such a reader is idle at once, so that it has its turn at a message that comes next. */
  private boolean wouldOnlyBecomeIdle(QueueReader reader) {
    return queue.backlog.size() == 0
        && suspensions == 0
        && reader.consumes()
        && !reader.awaitsCatchingUp()
        && reader.wantsMore()
        && !isHeld(true);
  }

  void remove(QueueReader reader) {
    if (reader.idle) {
      idle.remove(reader);
    } else if (reader.waitingWith != null) {
      reader.waitingWith.remove(reader);
      reader.waitingWith = null;
    }
  }

  private void addAll(Set<QueueReader> waiting) {
    while (!waiting.isEmpty()) {
      add(waiting.iterator().next());
    }
  }

  private void wake() {
    if (!awake && !(ready.isEmpty() && idle.isEmpty())) {
      awake = true;
      queues.schedule(this);
    }
  }

  /** There is a message that some reader has yet to look at. */
  void messageAvailable() {
    addAll(watching);
    wake();
  }

  /** Makes the held readers ready, if the queue no longer holds them. */
  void reviewHold() {
    if (!isHeld(true)) {
      addAll(held);
      wake();
    }
  }

  /** The queue's attributes have changed, which may release browsers while consumers stay held. */
  void redefined() {
    addAll(held);
    wake();
  }

  private boolean isHeld(boolean consumes) {
    return !queue.settings().getEnabled() || (consumes && queue.awaitsRedelivery());
  }

  /**
   * Stops all dispatch while a message is on its way back to its place, so that none overtakes it.
   * No reader is told meanwhile that it has caught up.
   */
  void suspend() {
    suspensions++;
  }

  /** Ends one suspension. */
  void resume() {
    if (--suspensions == 0) {
      addAll(blocked);
      wake();
    }
  }

  /** Works for about so many steps, and returns how many it took. */
  int run(int steps) {
    awake = false;
    stepsLeft = steps;
    boolean searching = true;
    while (stepsLeft > 0 && (searching || !ready.isEmpty())) {
      stepsLeft--;
      // Idle readers go first, but a long search for them leaves half the steps to the ready ones.
      if (searching && (stepsLeft > steps / 2 || ready.isEmpty())) {
        searching = searchForIdle();
      } else {
        QueueReader reader = ready.remove();
        reader.ready = false;
        if (reader.attached) {
          serve(reader);
        }
      }
    }
    if (stepsLeft <= 0) {
      wake();
    }
    return steps - stepsLeft;
  }

  /** Looks at one message for the idle readers. False means that there is none to look at now. */
  private boolean searchForIdle() {
    if (idle.isEmpty() || suspensions > 0 || isHeld(true)) {
      return false;
    }
    stepsLeft -= cursors.stepsToNext(idle.cursor);
    int slot = cursors.next(idle.cursor);
    if (slot == NONE) {
      return false;
    }
    if (!idle.mayWant(slot)) {
      cursors.pass(idle.cursor, slot);
      return true;
    }
    Envelope message = slots.body(slot);
    if (message == null) {
      read(slot, idle.allSelectById());
      return false;
    }
    QueueReader reader = chooseIdle(slot, message);
    if (reader == null) {
      pass(idle.cursor, slot);
    } else {
      idle.remove(reader);
      serve(reader);
      if (reader.idle && slots.isWaiting(slot)) {
        // The id index missed this message, which happens if the id is not well-formed text.
        reader.idLookup.abandon();
      }
    }
    return true;
  }

  private @Nullable QueueReader chooseIdle(int slot, Envelope message) {
    MessageGroups.Pin pin = message.grouped() ? queue.groups.pinOf(message) : null;
    if (pin == null) {
      IdleReaders.ReaderChoice choice = idle.choose(message);
      stepsLeft -= choice.steps();
      return choice.reader();
    }
    QueueReader owner = pin.eligibleReader();
    if (owner != null && owner.idle && accepts(owner, message)) {
      return owner;
    }
    queue.groups.skip(pin, slot);
    return null;
  }

  private void serve(QueueReader reader) {
    DispatchResult result = deliverOne(reader);
    // A reader may have left, or have woken itself, in the call that gave it a message.
    if (!reader.attached || reader.ready || reader.idle) {
      return;
    }
    switch (result) {
      case READY -> {
        reader.ready = true;
        ready.add(reader);
      }
      case NOTHING_FOUND -> {
        if (reader.consumes()) {
          idle.add(reader);
        } else {
          waitWith(watching, reader);
        }
        caughtUp(reader);
      }
      case HELD -> {
        waitWith(held, reader);
        caughtUp(reader);
      }
      case BLOCKED -> waitWith(blocked, reader);
      case NO_CREDIT -> caughtUp(reader);
      case NO_MEMORY -> {}
    }
  }

  private static void waitWith(Set<QueueReader> others, QueueReader reader) {
    others.add(reader);
    reader.waitingWith = others;
  }

  private void caughtUp(QueueReader reader) {
    reader.caughtUp();
    if (!reader.wantsMore()) {
      remove(reader);
    }
  }

  private DispatchResult deliverOne(QueueReader reader) {
    do {
      if (!reader.wantsMore()) {
        return DispatchResult.NO_CREDIT;
      } else if (suspensions > 0) {
        return DispatchResult.BLOCKED;
      } else if (isHeld(reader.consumes())) {
        return DispatchResult.HELD;
      } else if (queue.backlog.size() == 0) {
        return DispatchResult.NOTHING_FOUND;
      }
      DispatchResult result = lookAtNext(reader);
      if (result != null) {
        return result;
      }
    } while (stepsLeft > 0 && reader.attached);
    return DispatchResult.READY;
  }

  /** Examines one message. Null means that the reader should examine the next. */
  private @Nullable DispatchResult lookAtNext(QueueReader reader) {
    stepsLeft -= cursors.stepsToNext(reader.cursor);
    IdIndex index = reader.idLookup.isUsed() ? queue.backlog.index(reader.filter.id()) : null;
    if (index != null && !index.isComplete()) {
      if (index.isDiscarded()) {
        reader.idLookup.abandon();
      } else {
        index.buildStep();
      }
      return null;
    }
    int slot = index != null ? reader.idLookup.next(index, slots) : cursors.next(reader.cursor);
    if (slot == NONE) {
      return DispatchResult.NOTHING_FOUND;
    } else if (queues.expiry().expireIfDue(slot)) {
      return null;
    } else if (!reader.hasRoomFor(slot)) {
      return DispatchResult.NO_MEMORY;
    }
    Envelope message = slots.body(slot);
    if (message == null) {
      read(slot, index != null);
      return DispatchResult.BLOCKED;
    }
    return offer(reader, slot, message) ? DispatchResult.READY : null;
  }

  private boolean accepts(QueueReader reader, Envelope message) {
    stepsLeft -= reader.filter.steps() - 1;
    return reader.filter.accepts(message);
  }

  private boolean offer(QueueReader reader, int slot, Envelope message) {
    if (!accepts(reader, message)) {
      if (reader.idLookup.isUsed()) {
        reader.idLookup.reject(slots.sequence(slot));
      } else {
        pass(reader.cursor, slot);
      }
      return false;
    }
    if (!reader.consumes()) {
      queue.markFirstMatch(reader);
      pass(reader.cursor, slot);
    } else if (message.grouped() && !queue.groups.tryAssign(slot, message, reader)) {
      // Only a cursor revisits a message when its message group is unpinned.
      if (reader.idLookup.isUsed()) {
        reader.idLookup.abandon();
      } else {
        pass(reader.cursor, slot);
      }
      return false;
    } else {
      queue.backlog.unlink(slot);
      queue.lastGetMs = queues.scheduler().turnMs();
      queues.cache().dropIfShort(slot);
    }
    reader.turn = 0;
    reader.deliver(slot, message);
    return true;
  }

  private void pass(Cursor cursor, int slot) {
    cursors.pass(cursor, slot);
    queues.cache().dropIfShort(slot);
  }

  private void read(int slot, boolean alone) {
    if (!reading) {
      reading = true;
      queues.cache().readAhead(slot, alone ? any -> NONE : queue.backlog::next, this::readDone);
    }
  }

  private void readDone() {
    reading = false;
    // This queue is dispatched first, before a trim of the cache can drop what was read.
    awake = true;
    queues.scheduleFirst(this);
    addAll(blocked);
  }
}
