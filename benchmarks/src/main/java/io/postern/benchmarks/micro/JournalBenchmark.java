package io.postern.benchmarks.micro;

import io.postern.benchmarks.ScratchFolder;
import io.postern.store.ChronicleJournal;
import io.postern.store.Journal;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** The time until a batch of 1 KB records is on disk. */
@SuppressWarnings("NullAway.Init") // JMH calls open.
public class JournalBenchmark extends MicroBenchmark {
  private static final int HEAD_BYTES = 32;

  @Param({"1", "100"})
  public int records;

  private final byte[] head = new byte[HEAD_BYTES];
  private final byte[] body = new byte[BODY_BYTES];
  private final Syncs syncs = new Syncs();
  private ScratchFolder folder;
  private ChronicleJournal journal;

  @Setup
  public void open() throws IOException {
    folder = ScratchFolder.create();
    journal = ChronicleJournal.open(folder.path());
    journal.replay((position, recordHead, recordBody) -> {}, syncs);
  }

  @Benchmark
  public void commit() throws InterruptedException {
    long last = 0;
    for (int appended = 0; appended < records; appended++) {
      last = journal.append(head, body);
    }
    journal.submit();
    while (journal.durable() < last) {
      syncs.awaitNext();
    }
  }

  @TearDown(Level.Iteration)
  public void reclaim() {
    journal.discardBefore(journal.currentSegment());
  }

  @TearDown
  public void close() throws IOException {
    journal.close();
    folder.close();
  }

  private static final class Syncs implements Journal.JournalListener {
    private final Semaphore news = new Semaphore(0);
    private volatile @Nullable Throwable failure;

    @Override
    public void advanced() {
      news.release();
    }

    @Override
    public void failed(Throwable cause) {
      failure = cause;
      news.release();
    }

    void awaitNext() throws InterruptedException {
      news.acquire();
      news.drainPermits();
      if (failure != null) {
        throw new IllegalStateException("The journal failed", failure);
      }
    }
  }
}
