package io.postern.manager.restore;

import io.postern.manager.state.JournalRecord;
import io.postern.manager.state.Log;
import io.postern.store.ChronicleJournal;
import io.postern.store.Journal;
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
  private static final int BATCH_BYTES = 1 << 20;
  private static final int RECORD_OVERHEAD = 64;

  private final Path folder;
  private final Journal journal;
  private final Log log;
  private final Semaphore progress = new Semaphore(0);
  private volatile @Nullable Throwable failure;
  private long openBytes;

  public OfflineWriter(Path folder) throws IOException {
    this.folder = folder;
    journal = ChronicleJournal.open(folder);
    try {
      log = Log.recover(journal, this);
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
    openBytes += bytes;
    writeChange(record);
  }

  /** Writes a change to a stored message, for which even a full disk keeps room. */
  void writeChange(JournalRecord record) throws IOException {
    log.write(record);
    openBytes += RECORD_OVERHEAD;
    if (openBytes >= BATCH_BYTES) {
      force();
    }
  }

  public void force() throws IOException {
    log.submit();
    openBytes = 0;
    while (journal.durable() < log.last()) {
      Throwable cause = failure;
      if (cause != null) {
        throw new IOException("Cannot write to " + folder + ": " + cause, cause);
      }
      progress.acquireUninterruptibly();
    }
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
