package io.postern.manager.state;

import io.postern.manager.state.JournalRecord.Fragment;
import io.postern.manager.state.JournalRecord.Stored;
import io.postern.store.Journal;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import java.util.ArrayDeque;

/**
 * The only way to change durable state: each record is appended to the journal and applied. All
 * records of one turn of the core are in one write batch, which survives a crash whole or not at
 * all.
 *
 * <p>Owned by the core's thread.
 */
public final class Log {
  /** The heap that the journal takes for a record that waits to be written, beside its bytes. */
  private static final int RECORD_OVERHEAD = 64;

  private static final long MAX_BATCH_BYTES = 4 * 1024 * 1024;

  /** How many full batches may wait for the disk. */
  private static final int MAX_UNSYNCED_BATCHES = 3;

  /** Some memory is charged in steps, so that most changes cost the budget no work. */
  private static final int CHARGE_STEP_BYTES = 4096;

  private final Journal journal;
  private final MemoryBudget budget;
  private final MemoryAccount slotMemory;
  private final MemoryAccount indexMemory;
  private final MemoryAccount heldMemory;
  private final MemoryAccount unsyncedMemory;
  private final long batchLimitBytes;
  private final DurableState state;
  private final RecordFormat format = new RecordFormat();
  private final ArrayDeque<Runnable> beforeSubmit = new ArrayDeque<>();
  private final ArrayDeque<UnsyncedBatch> unsynced = new ArrayDeque<>();
  private long last;
  private long submitted;
  private long openBodyBytes;
  private long openBytes;
  private long reservedBytes;
  private int longestSize;

  private record UnsyncedBatch(long last, long bytes) {}

  /** Takes over the state that a journal's records add up to. */
  public Log(DurableState state, Journal journal, MemoryBudget budget) {
    this.state = state;
    this.journal = journal;
    this.budget = budget;
    slotMemory = budget.account(MemoryUse.STORED);
    indexMemory = budget.account(MemoryUse.STORED);
    heldMemory = budget.account(MemoryUse.HELD);
    unsyncedMemory = budget.account(MemoryUse.JOURNAL);
    batchLimitBytes = Math.min(MAX_BATCH_BYTES, budget.totalBytes() / 64);
    chargeState();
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

  /** Applies a record, and journals it only if it must survive a restart or eviction. */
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
   * Keeps room on disk for messages that have been accepted and are not yet written, as in an open
   * transaction. A negative number gives it back.
   */
  public void reserveDisk(long bytes) {
    reservedBytes += bytes;
    journal.setAside(state.reservedBytes() + reservedBytes);
  }

  private void chargeState() {
    journal.setAside(state.reservedBytes() + reservedBytes);
    slotMemory.set(state.slots().bytes());
    if (longestSize != state.slots().longestSize()) {
      longestSize = state.slots().longestSize();
      budget.reserveForLongMessage(MemoryBudget.heapBytesOf(longestSize));
    }
    heldMemory.set(state.slots().heldBytes() & -CHARGE_STEP_BYTES);
  }

  /** Changes a message's slot, on disk too if the message is durable. */
  public void change(int slot, JournalRecord record) {
    write(record, state.slots().isDurable(slot));
  }

  /** The position of the last record written. Once that is durable, all before it is. */
  public long last() {
    return last;
  }

  /** The position that a step must wait for, given what {@link #last} was before that step. */
  public long writtenSince(long before) {
    return last == before ? 0 : last;
  }

  /**
   * A position that becomes durable only if this queue manager still leads its group. A leader that
   * has been deposed may not know it yet, and its state is then out of date.
   */
  public long confirmedByQuorum() {
    if (journal.isReplicated() && last == submitted) {
      // Replay passes over a fragment that no record refers to.
      writeFragment(new byte[0], 0, 0);
    }
    return last;
  }

  /** Runs a task once, as the open batch closes, so that what it writes is part of that batch. */
  public void beforeSubmit(Runnable task) {
    beforeSubmit.add(task);
  }

  /** The position of the last record submitted to the journal. It may not be durable yet. */
  public long submitted() {
    return submitted;
  }

  /** Whether the open batch is small, so that more records would hardly lengthen its sync. */
  public boolean hasSmallBatch() {
    return last > submitted && openBodyBytes <= Journal.SMALL_BATCH_BYTES && !isBatchFull();
  }

  /** Whether the open batch holds a message, or a task waits for it to close. */
  public boolean hasUrgentBatch() {
    return openBodyBytes > 0 || !beforeSubmit.isEmpty();
  }

  /**
   * Whether work that can wait must do so: the open batch has reached its size, or too many batches
   * are waiting for the disk. A transaction that has begun to commit still goes in whole.
   */
  public boolean isBatchFull() {
    return openBytes >= batchLimitBytes
        || unsyncedMemory.bytes() >= MAX_UNSYNCED_BATCHES * batchLimitBytes;
  }

  /** Closes the open batch, and says whether it held anything. */
  public boolean submit() {
    for (Runnable task = beforeSubmit.poll(); task != null; task = beforeSubmit.poll()) {
      task.run();
    }
    boolean any = last > submitted;
    if (any) {
      unsynced.add(new UnsyncedBatch(last, openBytes));
      unsyncedMemory.add(openBytes);
    }
    submitted = last;
    openBytes = 0;
    openBodyBytes = 0;
    journal.submit();
    return any;
  }

  /** Releases the memory of the batches up to a position, which is on disk. */
  public void synced(long position) {
    while (!unsynced.isEmpty() && unsynced.element().last() <= position) {
      unsyncedMemory.add(-unsynced.remove().bytes());
    }
    indexMemory.set(journal.indexBytes() & -CHARGE_STEP_BYTES);
  }
}
