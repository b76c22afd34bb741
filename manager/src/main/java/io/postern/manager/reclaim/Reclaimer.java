package io.postern.manager.reclaim;

import static io.postern.manager.state.Slots.NONE;

import io.postern.manager.queue.Bodies;
import io.postern.manager.state.DurableState;
import io.postern.manager.state.JournalRecord.Placement;
import io.postern.manager.state.JournalRecord.Stored;
import io.postern.manager.state.Log;
import io.postern.manager.state.SegmentUsage;
import io.postern.manager.state.Slots;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.Scheduler;
import io.postern.store.Journal;
import io.postern.transport.message.Envelope;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Discards the journal's oldest segments, after copying forward whatever in them is still needed.
 * It never discards from the middle, where a lost removal would revive its message.
 *
 * <p>Owned by the core's thread.
 */
public final class Reclaimer {
  private static final int SLOTS_A_TURN = 32 * 1024;
  private static final int BATCH_BYTES = 2 * 1024 * 1024;

  /** A segment that is live for less than one part in this many is always worth copying. */
  private static final int SPARSE = 16;

  private static final int TRIFLE_BYTES = 64 * 1024;
  private static final int MAX_TRIFLES = 64;

  private final Log log;
  private final Journal journal;
  private final Slots slots;
  private final SegmentUsage usage;
  private final Bodies bodies;
  private final Scheduler scheduler;
  private final Effects effects;
  private boolean copying;

  /** Everything before this segment has been copied, and only a read under way can hold it. */
  private int copiedBefore;

  public Reclaimer(Log log, Bodies bodies, Scheduler scheduler, Effects effects) {
    this.log = log;
    this.bodies = bodies;
    this.scheduler = scheduler;
    this.effects = effects;
    journal = log.journal();
    slots = log.state().slots();
    usage = log.state().usage();
  }

  /** Runs in every turn, and costs a few comparisons when there is nothing to do. */
  public void check() {
    int current = journal.currentSegment();
    int oldest = journal.oldestSegment();
    int needed = oldest;
    while (needed < current && !usage.isNeeded(needed)) {
      needed++;
    }
    if (needed > oldest) {
      journal.discardBefore(needed);
    }
    if (!copying && needed < current && needed >= copiedBefore && isWorthCopying(needed, current)) {
      copyBefore(needed + Math.max(1, (current - needed) / 4));
    }
  }

  /**
   * Copying starts on a ratio of garbage, so an idle backlog is copied once for each time that its
   * size in other traffic goes by. Of the segment just filled only a trifle is copied, unless the
   * disk is full: its messages are mostly about to be consumed.
   */
  private boolean isWorthCopying(int oldest, int current) {
    boolean sparse = usage.liveBytes(oldest) * SPARSE < journal.bytesIn(oldest, oldest + 1);
    if (oldest == current - 1) {
      return sparse
          && (usage.liveBytes(oldest) < TRIFLE_BYTES || !journal.hasRoomFor(TRIFLE_BYTES));
    }
    return sparse || journal.bytesIn(oldest, current - 1) > 2 * usage.liveBytes();
  }

  /** Each restart leaves a small segment. Too many of those are merged, even if all is live. */
  public void begin() {
    int current = journal.currentSegment();
    long count = (long) current - journal.oldestSegment();
    if (count > MAX_TRIFLES
        && journal.bytesIn(journal.oldestSegment(), current) < count * TRIFLE_BYTES) {
      copying = true;
      scheduler.soon(() -> copyBefore(current));
    }
  }

  private void copyBefore(int end) {
    copying = true;
    for (DurableState.Entry entry : log.state().entries()) {
      if (Journal.segmentOf(entry.position()) < end) {
        log.write(entry.record());
      }
    }
    copyMessages(0, end);
  }

  /** One pass over the slots is enough, because no new record can be in an old segment. */
  private void copyMessages(int from, int end) {
    Map<Long, List<Integer>> batch = new TreeMap<>();
    long bytes = 0;
    int slot = slots.firstFrom(from);
    for (int left = SLOTS_A_TURN; slot != NONE && left > 0 && bytes < BATCH_BYTES; left--) {
      long position = slots.position(slot);
      if (position != 0 && Journal.segmentOf(position) < end) {
        bytes += batch.containsKey(position) ? 0 : slots.size(slot);
        batch.computeIfAbsent(position, unused -> new ArrayList<>(1)).add(slot);
      }
      slot = slots.firstFrom(slot + 1);
    }
    int next = slot;
    if (batch.isEmpty()) {
      carryOn(next, end);
      return;
    }
    bodies.read(
        batch.values().stream().mapToInt(sharers -> sharers.get(0)).toArray(),
        found -> {
          found.forEach(
              (position, message) ->
                  copy(position, batch.getOrDefault(position, List.of()), message));
          effects.whenDurable(() -> carryOn(next, end));
        });
  }

  private void copy(long position, List<Integer> sharers, Envelope message) {
    List<Placement> still =
        sharers.stream()
            .filter(slot -> slots.holdsMessage(slot) && slots.position(slot) == position)
            .map(slots::placement)
            .toList();
    if (!still.isEmpty()) {
      log.write(new Stored(still, message));
    }
  }

  private void carryOn(int next, int end) {
    scheduler.soon(
        () -> {
          if (next != NONE) {
            copyMessages(next, end);
          } else {
            copying = false;
            copiedBefore = end;
          }
        });
  }
}
