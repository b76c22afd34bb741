package io.postern.manager.queue;

import io.postern.manager.state.Slots;
import io.postern.manager.turn.LongJobs;
import java.util.ArrayDeque;

/**
 * After a restart, pins again the message groups of the messages that prepared branches have
 * consumed. Only a message's content names its group, so its queue is suspended until that has been
 * read.
 *
 * <p>Owned by the core's thread.
 */
final class MessageGroupRecovery {
  private final Slots slots;
  private final ThrottledReads reads;
  private final ArrayDeque<Taken> unread = new ArrayDeque<>();

  private record Taken(LocalQueue queue, int slot, long sequence) {}

  MessageGroupRecovery(Slots slots, LongJobs jobs, MessageCache cache) {
    this.slots = slots;
    reads = new ThrottledReads(jobs, cache, this::readNext);
  }

  void add(int slot, LocalQueue queue) {
    queue.dispatcher.suspend();
    unread.add(new Taken(queue, slot, slots.sequence(slot)));
  }

  void start() {
    reads.start();
  }

  private boolean readNext() {
    Taken taken = unread.poll();
    if (taken == null) {
      return false;
    }
    if (!isStillInFlight(taken)) {
      taken.queue().dispatcher.resume();
      return true;
    }
    reads.read(
        taken.slot(),
        message -> {
          if (message.grouped() && isStillInFlight(taken)) {
            taken.queue().groups.recoverInFlight(taken.slot(), message);
          }
          taken.queue().dispatcher.resume();
        },
        () -> unread.add(taken));
    return true;
  }

  /** The message's branch may have been committed or rolled back meanwhile. */
  private boolean isStillInFlight(Taken taken) {
    return !taken.queue().isDeleted()
        && slots.holdsMessage(taken.slot())
        && slots.sequence(taken.slot()) == taken.sequence()
        && !slots.isWaiting(taken.slot());
  }
}
