package io.postern.manager.state;

import io.postern.store.Journal;
import java.io.IOException;
import java.util.ArrayDeque;

/**
 * The one way to change durable state: a record goes to the journal and is applied. All that is
 * written in one turn of the core is in one group, which survives a crash whole or not at all.
 *
 * <p>Owned by the core's thread.
 */
public final class Log {
  private final Journal journal;
  private final DurableState state = new DurableState();
  private final RecordFormat format = new RecordFormat();
  private final ArrayDeque<Runnable> beforeCommit = new ArrayDeque<>();
  private long last;
  private long committed;
  private long writtenBytes;
  private long committedBytes;
  private long syncedBytes;

  /** A position that was written, and the count of bytes up to it, to tell how far syncs lag. */
  private long marker;

  private long markerBytes;

  private Log(Journal journal) {
    this.journal = journal;
  }

  /** Rebuilds the state from a journal that has just been opened. */
  public static Log recover(Journal journal, Journal.Listener listener) throws IOException {
    Log log = new Log(journal);
    journal.replay(
        (position, head, body) -> log.state.apply(RecordFormat.read(head, body), position),
        listener);
    return log;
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
      last = journal.append(format.head(record), body);
      writtenBytes += body.length;
    }
    state.apply(record, toDisk ? last : 0);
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
    return last > committed && writtenBytes - committedBytes <= Journal.SMALL_GROUP_BYTES;
  }

  /** Closes the open group, and says whether it held anything. */
  public boolean commit() {
    for (Runnable task = beforeCommit.poll(); task != null; task = beforeCommit.poll()) {
      task.run();
    }
    if (journal.durable() >= marker) {
      syncedBytes = markerBytes;
      marker = last;
      markerBytes = writtenBytes;
    }
    boolean any = last > committed;
    committed = last;
    committedBytes = writtenBytes;
    journal.commit();
    return any;
  }

  /** About how many bytes of messages wait in memory for the disk. */
  public long unsyncedBytes() {
    return writtenBytes - syncedBytes;
  }
}
