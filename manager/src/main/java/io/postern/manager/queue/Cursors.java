package io.postern.manager.queue;

import static io.postern.manager.state.Slots.NONE;

import io.postern.manager.state.Slots;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import java.util.ArrayList;
import java.util.List;

/**
 * Moves cursors through one backlog. It keeps no list of them, so a cursor that is not used costs
 * no time.
 *
 * <p>A message can turn up behind a cursor, as after a rollback. It is then noted in a log, which
 * each cursor reads when it is next used, so that it looks again at that message alone. A cursor
 * that has missed some of the log, or for which memory is short, goes back to the start.
 *
 * <p>Owned by the core's thread.
 */
final class Cursors {
  private static final int MIN_LOG_ENTRIES = 16;
  private static final int MAX_LOG_ENTRIES = 16_384;
  private static final int LOG_ENTRY_BYTES = 40;
  private static final int REVISIT_BYTES = 72;
  private static final long NOTHING_PASSED = -1;

  private final Backlog backlog;
  private final Slots slots;
  private final MemoryAccount logMemory;
  private final MemoryAccount revisitMemory;
  private final SavedCursors saved;
  private List<OrderKey> log = new ArrayList<>();

  /** The number of the log's first entry, counting all that have been dropped. */
  private long logStart;

  /** No cursor that revisits has passed a later sequence number. */
  private long furthestPassed = NOTHING_PASSED;

  Cursors(Backlog backlog, Slots slots, MemoryBudget budget) {
    this.backlog = backlog;
    this.slots = slots;
    logMemory = budget.account(MemoryUse.INDEXES);
    revisitMemory = budget.account(MemoryUse.INDEXES);
    saved = new SavedCursors(this, budget.account(MemoryUse.INDEXES));
  }

  /** Positions the cursor of a newly attached reader. */
  void open(QueueReader reader) {
    if (isWorthSaving(reader)) {
      saved.restore(reader.filter.text(), reader.cursor);
    }
  }

  /** Lets go of the cursor of a reader that leaves. */
  void close(QueueReader reader) {
    if (isWorthSaving(reader) && readsLog(reader.cursor)) {
      saved.save(reader.filter.text(), reader.cursor);
    }
    rewind(reader.cursor);
  }

  private static boolean isWorthSaving(QueueReader reader) {
    return reader.consumes() && !reader.idLookup.isUsed();
  }

  /** Has the cursors that have passed a waiting message look at it again. */
  void revisit(int slot) {
    if (slots.sequence(slot) > furthestPassed) {
      return;
    }
    // Reading a log that is longer than the backlog would be slower than starting again.
    if (log.size() >= Math.min(MAX_LOG_ENTRIES, MIN_LOG_ENTRIES + backlog.size())) {
      dropFromLog(log.size() / 2);
    }
    if (logMemory.tryAdd(LOG_ENTRY_BYTES)) {
      log.add(OrderKey.of(slots, slot));
    } else {
      rewindAll();
    }
  }

  /** Takes each cursor that revisits back to the start, when it is next used. */
  void rewindAll() {
    if (furthestPassed != NOTHING_PASSED) {
      furthestPassed = NOTHING_PASSED;
      dropFromLog(log.size());
      logStart++;
      saved.clear();
    }
  }

  private void dropFromLog(int entries) {
    log = new ArrayList<>(log.subList(entries, log.size()));
    logStart += entries;
    logMemory.add((long) -entries * LOG_ENTRY_BYTES);
  }

  private long logEnd() {
    return logStart + log.size();
  }

  /** The cost of the next call of {@link #next}, in dispatch steps. */
  int stepsToNext(Cursor cursor) {
    return 1 + (readsLog(cursor) ? (int) (logEnd() - cursor.logPosition) : 0);
  }

  private boolean readsLog(Cursor cursor) {
    return cursor.revisits && !cursor.isAtStart() && cursor.logPosition >= logStart;
  }

  /** The most urgent message that a cursor has yet to look at, or {@link Slots#NONE}. */
  int next(Cursor cursor) {
    if (cursor.revisits && cursor.logPosition != logEnd()) {
      if (!readsLog(cursor) || !readLog(cursor)) {
        rewind(cursor);
      }
      cursor.logPosition = logEnd();
    }
    while (!cursor.toRevisit.isEmpty() && !isWaiting(cursor.toRevisit.first())) {
      dropFirstRevisit(cursor);
    }
    OrderKey behind = cursor.toRevisit.isEmpty() ? null : cursor.toRevisit.first();
    for (int lane = backlog.busyLaneBelow(Backlog.LANES);
        lane > (behind == null ? -1 : behind.lane());
        lane = backlog.busyLaneBelow(lane)) {
      int ahead =
          cursor.slot(lane) == NONE
              ? backlog.head(lane)
              : backlog.firstAfter(lane, cursor.sequence(lane), cursor.slot(lane));
      if (ahead != NONE) {
        return ahead;
      }
    }
    return behind == null ? NONE : behind.slot();
  }

  /** Reads the revisit log into a cursor. False means that memory ran out. */
  private boolean readLog(Cursor cursor) {
    for (OrderKey entry : log.subList((int) (cursor.logPosition - logStart), log.size())) {
      if (cursor.hasPassed(entry.lane(), entry.sequence(), entry.slot())
          && isWaiting(entry)
          && !cursor.toRevisit.contains(entry)) {
        if (!revisitMemory.tryAdd(REVISIT_BYTES)) {
          return false;
        }
        cursor.toRevisit.add(entry);
      }
    }
    return true;
  }

  private boolean isWaiting(OrderKey key) {
    return backlog.isWaiting(key.lane(), key.sequence(), key.slot());
  }

  private void dropFirstRevisit(Cursor cursor) {
    cursor.toRevisit.pollFirst();
    revisitMemory.add(-REVISIT_BYTES);
  }

  /** Moves a cursor past the message that {@link #next} has just given. */
  void pass(Cursor cursor, int slot) {
    if (!cursor.toRevisit.isEmpty() && cursor.toRevisit.first().slot() == slot) {
      dropFirstRevisit(cursor);
      return;
    }
    cursor.moveTo(slots.lane(slot), slots.sequence(slot), slot);
    if (cursor.revisits) {
      furthestPassed = Math.max(furthestPassed, slots.sequence(slot));
    }
  }

  /** Moves a cursor past every waiting message. */
  void passAll(Cursor cursor) {
    rewind(cursor);
    cursor.logPosition = logEnd();
    for (int lane = backlog.busyLaneBelow(Backlog.LANES);
        lane >= 0;
        lane = backlog.busyLaneBelow(lane)) {
      pass(cursor, backlog.tail(lane));
    }
  }

  /** Takes a cursor back to the start, where it holds no memory. */
  void rewind(Cursor cursor) {
    cursor.moveToStart();
    revisitMemory.add((long) -cursor.toRevisit.size() * REVISIT_BYTES);
    cursor.toRevisit.clear();
  }

  /** Puts one cursor where another is, or at the start if memory is short. */
  void copy(Cursor from, Cursor to) {
    rewind(to);
    if (from.toRevisit.isEmpty()
        || revisitMemory.tryAdd((long) from.toRevisit.size() * REVISIT_BYTES)) {
      to.moveTo(from);
      to.toRevisit.addAll(from.toRevisit);
      to.logPosition = from.logPosition;
    }
  }
}
