package io.postern.manager.state;

import io.postern.store.Journal;
import io.postern.transport.memory.Account;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.Use;
import java.io.IOException;
import java.util.ArrayDeque;

/**
 * The one way to change durable state: a record goes to the journal and is applied. All that is
 * written in one turn of the core is in one group, which survives a crash whole or not at all.
 *
 * <p>Owned by the core's thread.
 */
public final class Log {
  /** The heap that the journal takes for a record that waits to be written, beside its bytes. */
  private static final int RECORD_OVERHEAD = 64;

  private static final long MAX_GROUP_BYTES = 4 * 1024 * 1024;

  /** How many full groups may wait for the disk. */
  private static final int MAX_UNSYNCED_GROUPS = 3;

  /** Held deliveries are charged in steps, so that most cost the budget no work. */
  private static final int HELD_STEP_BYTES = 4096;

  private final Journal journal;
  private final MemoryBudget budget;
  private final Account slotMemory;
  private final Account heldMemory;
  private final Account unsyncedMemory;
  private final long groupLimitBytes;
  private final DurableState state = new DurableState();
  private final RecordFormat format = new RecordFormat();
  private final ArrayDeque<Runnable> beforeCommit = new ArrayDeque<>();
  private final ArrayDeque<Group> unsynced = new ArrayDeque<>();
  private long last;
  private long committed;
  private long openBodyBytes;
  private long openBytes;
  private int longestSize;

  private record Group(long last, long bytes) {}

  private Log(Journal journal, MemoryBudget budget) {
    this.journal = journal;
    this.budget = budget;
    slotMemory = budget.account(Use.STORED);
    heldMemory = budget.account(Use.HELD);
    unsyncedMemory = budget.account(Use.JOURNAL);
    groupLimitBytes = Math.min(MAX_GROUP_BYTES, budget.totalBytes() / 64);
  }

  /** Rebuilds the state for offline work, which has no clients to limit. */
  public static Log recover(Journal journal, Journal.Listener listener) throws IOException {
    return recover(journal, listener, MemoryBudget.unlimited());
  }

  /** Rebuilds the state from a journal that has just been opened. */
  public static Log recover(Journal journal, Journal.Listener listener, MemoryBudget budget)
      throws IOException {
    Log log = new Log(journal, budget);
    journal.replay(
        (position, head, body) -> log.state.apply(RecordFormat.read(head, body), position),
        listener);
    log.chargeState();

    return log;
  }

  /** The budget that the state, and the records on their way to disk, are charged to. */
  public MemoryBudget budget() {
    return budget;
  }

  public DurableState state() {
    return state;
  }

  public Journal journal() {
    return journal;
  }

  public void write(JournalRecord record) {
    write(record, true);
  }

  /** Applies a record, which the journal takes only if it has to outlast this run or memory. */
  public void write(JournalRecord record, boolean toDisk) {
    if (toDisk) {
      byte[] body = RecordFormat.body(record);
      byte[] head = format.head(record);
      last = journal.append(head, body);
      openBodyBytes += body.length;
      openBytes += head.length + body.length + RECORD_OVERHEAD;
    }
    state.apply(record, toDisk ? last : 0);
    chargeState();
  }

  private void chargeState() {
    slotMemory.set(state.slots().bytes());
    if (longestSize != state.slots().longestSize()) {
      longestSize = state.slots().longestSize();
      budget.reserveForLongMessage(MemoryBudget.heapBytesOf(longestSize));
    }
    heldMemory.set(state.slots().heldBytes() & -HELD_STEP_BYTES);
  }

  /** Changes a message's slot, on disk too if the message is durable. */
  public void change(int slot, JournalRecord record) {
    write(record, state.slots().has(slot, Slots.DURABLE));
  }

  /** The position of the last record written. Once that is durable, all before it is. */
  public long last() {
    return last;
  }

  /** The position that a step must wait for, given what {@link #last} was before that step. */
  public long writtenSince(long before) {
    return last == before ? 0 : last;
  }

  /** Runs a task once, as the open group closes, so that what it writes is part of that group. */
  public void beforeCommit(Runnable task) {
    beforeCommit.add(task);
  }

  /** The position of the last record that has been committed. */
  public long committed() {
    return committed;
  }

  /** Whether a group is open whose sync would take little longer if it held more. */
  public boolean hasSmallGroup() {
    return last > committed && openBodyBytes <= Journal.SMALL_GROUP_BYTES && !isGroupFull();
  }

  /**
   * Whether work that can wait must do so: the open group has reached its size, or too many groups
   * are waiting for the disk. A transaction that has begun to commit still goes in whole.
   */
  public boolean isGroupFull() {
    return openBytes >= groupLimitBytes
        || unsyncedMemory.bytes() >= MAX_UNSYNCED_GROUPS * groupLimitBytes;
  }

  /** Closes the open group, and says whether it held anything. */
  public boolean commit() {
    for (Runnable task = beforeCommit.poll(); task != null; task = beforeCommit.poll()) {
      task.run();
    }
    boolean any = last > committed;
    if (any) {
      unsynced.add(new Group(last, openBytes));
      unsyncedMemory.add(openBytes);
    }
    committed = last;
    openBytes = 0;
    openBodyBytes = 0;
    journal.commit();
    return any;
  }

  /** Releases the memory of the groups up to a position, which is on disk. */
  public void synced(long position) {
    while (!unsynced.isEmpty() && unsynced.element().last() <= position) {
      unsyncedMemory.add(-unsynced.remove().bytes());
    }
  }
}
