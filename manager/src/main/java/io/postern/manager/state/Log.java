package io.postern.manager.state;

import io.postern.manager.state.JournalRecord.Fragment;
import io.postern.manager.state.JournalRecord.Stored;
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

  /** Some memory is charged in steps, so that most changes cost the budget no work. */
  private static final int CHARGE_STEP_BYTES = 4096;

  private final Journal journal;
  private final MemoryBudget budget;
  private final Account slotMemory;
  private final Account indexMemory;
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
  private long promisedBytes;
  private int longestSize;

  private record Group(long last, long bytes) {}

  private Log(Journal journal, MemoryBudget budget) {
    this.journal = journal;
    this.budget = budget;
    slotMemory = budget.account(Use.STORED);
    indexMemory = budget.account(Use.STORED);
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
    if (toDisk && record instanceof Stored stored && isTooLongForOneRecord(stored)) {
      writeInFragments(stored);
      return;
    }
    if (toDisk) {
      byte[] body = RecordFormat.body(record);
      append(format.head(record), body, 0, body.length);
    }
    state.apply(record, toDisk ? last : 0);
    chargeState();
  }

  private static boolean isTooLongForOneRecord(Stored stored) {
    return stored.fragments() == null && stored.size() > 2 * Fragments.MAX_BYTES;
  }

  /** Short records are what keeps the steps of recovery and of reclaiming small. */
  private void writeInFragments(Stored stored) {
    byte[] bytes = stored.message().bytes();
    long[] positions = new long[(bytes.length - 1) / Fragments.MAX_BYTES + 1];
    for (int i = 0; i < positions.length; i++) {
      positions[i] = writeFragment(bytes, i * Fragments.MAX_BYTES, Fragments.MAX_BYTES);
    }
    Fragments fragments = new Fragments(bytes.length, positions);
    write(new Stored(stored.placements(), stored.message(), bytes.length, fragments));
  }

  /** Writes up to {@code maxLength} bytes of a long message, and returns their position. */
  public long writeFragment(byte[] bytes, int from, int maxLength) {
    append(format.head(new Fragment()), bytes, from, Math.min(maxLength, bytes.length - from));
    return last;
  }

  private void append(byte[] head, byte[] body, int from, int length) {
    last = journal.append(head, body, from, length);
    openBodyBytes += length;
    openBytes += head.length + length + RECORD_OVERHEAD;
  }

  /**
   * Keeps room on disk for messages that have been admitted and are not yet written, as in an open
   * transaction. A negative number gives it back.
   */
  public void promise(long bytes) {
    promisedBytes += bytes;
    journal.setAside(state.owedBytes() + promisedBytes);
  }

  private void chargeState() {
    journal.setAside(state.owedBytes() + promisedBytes);
    slotMemory.set(state.slots().bytes());
    if (longestSize != state.slots().longestSize()) {
      longestSize = state.slots().longestSize();
      budget.reserveForLongMessage(MemoryBudget.heapBytesOf(longestSize));
    }
    heldMemory.set(state.slots().heldBytes() & -CHARGE_STEP_BYTES);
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
    indexMemory.set(journal.indexBytes() & -CHARGE_STEP_BYTES);
  }
}
