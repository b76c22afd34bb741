package io.postern.manager.queue;

import com.carrotsearch.hppc.LongArrayList;
import io.postern.manager.state.Slots;
import io.postern.manager.trace.Actor;
import io.postern.manager.trace.TraceEvent.Kind;
import io.postern.manager.turn.LongJobs;
import io.postern.manager.turn.Scheduler;

/**
 * Removes waiting messages that have expired, whether or not anyone reads their queue. It remembers
 * only the earliest expiration in each chunk of slots, and sweeps a chunk when that has come.
 * Expirations are times of the wall clock. The pause between sweeps is monotonic.
 *
 * <p>Owned by the core's thread.
 */
final class Expiry {
  private static final int SWEEP_PAUSE_MS = 500;
  private static final long NEVER = Long.MAX_VALUE;

  private final Queues queues;
  private final Slots slots;
  private final LongJobs jobs;
  private final UndeliveredHandler undelivered;
  private final Scheduler.Timer timer;
  private final LongArrayList earliest = new LongArrayList();

  /** The expired messages whose senders may have asked for a report, which needs their content. */
  private final SlotChain unreported;

  private final ThrottledReads reports;

  /** Whether a sweep, or the pause after it, is under way. */
  private boolean sweeping;

  private int nextSlot;

  Expiry(Queues queues, LongJobs jobs, UndeliveredHandler undelivered) {
    this.queues = queues;
    this.jobs = jobs;
    this.undelivered = undelivered;
    slots = queues.slots();
    timer = queues.scheduler().timer(this::startSweep);
    unreported = new SlotChain(slots);
    reports = new ThrottledReads(jobs, queues.cache(), () -> unreported.takeFirst(this::report));
  }

  /** Notes a message that has begun to wait. */
  void watch(int slot) {
    long expiration = slots.expiration(slot);
    if (expiration != 0) {
      int chunk = slot / Slots.CHUNK;
      while (earliest.size() <= chunk) {
        earliest.add(NEVER);
      }
      earliest.set(chunk, Math.min(earliest.get(chunk), expiration));
      if (!sweeping) {
        timer.scheduleBy(expiration);
      }
    }
  }

  /** Expires a waiting message if its time is up, and says whether it did. */
  boolean expireIfDue(int slot) {
    long expiration = slots.expiration(slot);
    if (expiration == 0 || expiration > queues.scheduler().nowMs()) {
      return false;
    }
    LocalQueue queue = queues.of(slot);
    if (queue == null) {
      return false; // The purge of its deleted queue will come to it.
    }
    queue.backlog.unlink(slot);
    expire(slot);
    return true;
  }

  /** Removes a message that is in no lane, after its report if it has one. */
  void expire(int slot) {
    queues.tracer().record(slot, Kind.EXPIRED, Actor.MANAGER, "");
    if (slots.wantsReport(slot)) {
      unreported.add(slot);
      reports.start();
    } else {
      queues.remove(slot);
    }
  }

  private void report(int slot) {
    reports.read(
        slot,
        message -> {
          undelivered.expired(message);
          queues.remove(slot);
        });
  }

  private void startSweep() {
    sweeping = true;
    nextSlot = 0;
    jobs.start(this::sweepStep);
  }

  /** Looks at one slot, or skips a chunk in which nothing is due. */
  private boolean sweepStep() {
    int chunk = nextSlot / Slots.CHUNK;
    if (chunk == earliest.size()) {
      queues.scheduler().after(SWEEP_PAUSE_MS, this::endPause);
      return false;
    }
    if (nextSlot % Slots.CHUNK == 0) {
      if (earliest.get(chunk) > queues.scheduler().nowMs()) {
        nextSlot += Slots.CHUNK;
        return true;
      }
      earliest.set(chunk, NEVER);
    }
    int slot = nextSlot++;
    if (slots.isWaiting(slot) && !expireIfDue(slot)) {
      watch(slot);
    }
    return true;
  }

  private void endPause() {
    sweeping = false;
    for (int chunk = 0; chunk < earliest.size(); chunk++) {
      timer.scheduleBy(earliest.get(chunk));
    }
  }
}
