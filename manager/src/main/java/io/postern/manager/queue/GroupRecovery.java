package io.postern.manager.queue;

import io.postern.manager.state.Slots;
import io.postern.manager.turn.LongJobs;
import java.util.ArrayDeque;

/**
 * Pins again, after a restart, the groups of the messages that prepared branches have taken. Only a
 * message's content names its group, so its queue is suspended until that has been read.
 *
 * <p>Owned by the core's thread.
 */
final class GroupRecovery {
  private final Slots slots;
  private final PacedReads reads;
  private final ArrayDeque<Taken> unread = new ArrayDeque<>();

  private record Taken(LocalQueue queue, int slot, long sequence) {}

  GroupRecovery(Slots slots, LongJobs jobs, Bodies bodies) {
    this.slots = slots;
    reads = new PacedReads(jobs, bodies, this::readNext);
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
    if (!isStillOut(taken)) {
      taken.queue().dispatcher.resume();
      return true;
    }
    reads.read(
        taken.slot(),
        message -> {
          if (message.grouped() && isStillOut(taken)) {
            taken.queue().groups.recoverOut(taken.slot(), message);
          }
          taken.queue().dispatcher.resume();
        },
        () -> unread.add(taken));
    return true;
  }

  /** Its branch can be completed at any moment. */
  private boolean isStillOut(Taken taken) {
    return !taken.queue().isDeleted()
        && slots.holdsMessage(taken.slot())
        && slots.sequence(taken.slot()) == taken.sequence()
        && !slots.isLinked(taken.slot());
  }
}
