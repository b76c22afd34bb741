package io.postern.manager.queue;

import com.carrotsearch.hppc.LongArrayList;
import io.postern.manager.state.Slots;
import io.postern.manager.turn.Alarm;

/**
 * Removes waiting messages whose time is up, whether or not anyone reads their queue. It remembers
 * only the earliest expiration in each chunk of slots, and sweeps a chunk when that has come.
 *
 * <p>Owned by the core's thread.
 */
final class Expiry {
  private static final int SWEEP_INTERVAL_MS = 500;
  private static final int MAX_READS_UNDER_WAY = 64;
  private static final long NEVER = Long.MAX_VALUE;

  private final Queues queues;
  private final Slots slots;
  private final Alarm alarm;
  private final LongArrayList earliest = new LongArrayList();
  private long quietUntilMs;

  Expiry(Queues queues) {
    this.queues = queues;
    slots = queues.slots();
    alarm = new Alarm(queues.scheduler(), () -> sweepFrom(0));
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
      alarm.ringBy(Math.max(expiration, quietUntilMs));
    }
  }

  /** Expires a waiting message if its time is up, and says whether it did. */
  boolean expireIfDue(int slot) {
    long expiration = slots.expiration(slot);
    if (expiration == 0 || expiration > queues.scheduler().nowMs()) {
      return false;
    }
    queues.expire(slot);
    return true;
  }

  /** Sweeps one chunk in a turn. */
  private void sweepFrom(int first) {
    long nowMs = queues.scheduler().nowMs();
    quietUntilMs = nowMs + SWEEP_INTERVAL_MS;
    for (int chunk = first; chunk < earliest.size(); chunk++) {
      if (earliest.get(chunk) <= nowMs) {
        sweep(chunk);
        int next = chunk + 1;
        queues.scheduler().soon(() -> sweepFrom(next));
        return;
      }
      alarm.ringBy(Math.max(earliest.get(chunk), quietUntilMs));
    }
  }

  private void sweep(int chunk) {
    earliest.set(chunk, NEVER);
    for (int slot = chunk * Slots.CHUNK; slot < (chunk + 1) * Slots.CHUNK; slot++) {
      if (slots.holdsMessage(slot) && slots.isLinked(slot) && queues.of(slot) != null) {
        boolean busy = queues.bodies().readsUnderWay() >= MAX_READS_UNDER_WAY;
        if ((busy && slots.has(slot, Slots.REPORTED)) || !expireIfDue(slot)) {
          watch(slot);
        }
      }
    }
  }
}
