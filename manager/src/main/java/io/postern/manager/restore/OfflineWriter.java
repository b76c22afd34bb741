package io.postern.manager.restore;

import io.postern.manager.state.DurableState;
import io.postern.manager.state.JournalRecord;
import io.postern.manager.state.Log;
import io.postern.store.ChronicleJournal;
import io.postern.store.Journal;
import io.postern.transport.memory.MemoryBudget;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Writes to a journal that no queue manager has open, with no more than a batch in memory. One
 * thread owns it.
 */
public final class OfflineWriter implements Closeable, Journal.JournalListener {

  private final Path folder;
  private final ChronicleJournal journal;
  private final Log log;
  private final Semaphore progress = new Semaphore(0);
  private volatile @Nullable Throwable failure;

  public OfflineWriter(Path folder) throws IOException {
    this.folder = folder;
    journal = ChronicleJournal.open(folder);
    try {
      MemoryBudget budget = MemoryBudget.forHeap(Runtime.getRuntime().maxMemory());
      log = new Log(DurableState.load(journal, this), journal, budget);
    } catch (IOException | RuntimeException e) {
      journal.close();
      throw e;
    }
  }

  Log log() {
    return log;
  }

  public void write(JournalRecord record, int bytes) throws IOException {
    if (!journal.hasRoomFor(bytes)) {
      throw new IOException("The disk that holds " + folder + " is full. Choose another");
    }

    writeChange(record);
  }

  /** Writes a change to a stored message, for which even a full disk keeps room. */
  void writeChange(JournalRecord record) throws IOException {
    log.write(record);

    if (log.isBatchFull()) {
      force();
    }
  }

  public void force() throws IOException {
    log.submit();

    while (journal.durable() < log.last()) {
      Throwable cause = failure;
      if (cause != null) {
        throw new IOException("Cannot write to " + folder + ": " + cause, cause);
      }
      progress.acquireUninterruptibly();
    }
    log.synced(log.last());
  }

  @Override
  public void advanced() {
    progress.release();
  }

  @Override
  public void failed(Throwable cause) {
    failure = cause;
    progress.release();
  }

  @Override
  public void close() throws IOException {
    journal.close();
  }
}
