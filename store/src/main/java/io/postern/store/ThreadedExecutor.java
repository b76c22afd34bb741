package io.postern.store;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/** Threads that write and sync, one for each sync in flight, and one that deletes. */
final class ThreadedExecutor implements JournalExecutor {

  private static final long SPACE_SAMPLE_NS = TimeUnit.MILLISECONDS.toNanos(100);

  private final Queue<Runnable> background = new ConcurrentLinkedQueue<>();
  private final WorkerPool journal = new WorkerPool("postern-journal", SyncPipeline.MAX_DEPTH);
  private final WorkerPool deleter = new WorkerPool("postern-journal-deleter", 1);
  private final SpaceWait space;

  ThreadedExecutor() {
    this(new SpaceWait());
  }

  ThreadedExecutor(SpaceWait space) {
    this.space = space;
  }

  @Override
  public void start(WorkSource source) {
    deleter.start(background::poll);
    journal.start(source);
  }

  @Override
  public void wake() {
    journal.wake();
  }

  @Override
  public long nowNs() {
    return System.nanoTime();
  }

  @Override
  public boolean timesSyncs() {
    return true;
  }

  @Override
  public long spaceSampleNs() {
    return SPACE_SAMPLE_NS;
  }

  @Override
  public void runInBackground(Runnable work) {
    background.add(work);
    deleter.wake();
  }

  @Override
  public boolean pause() {
    return journal.isRunning() && space.pause();
  }

  @Override
  public void stop() {
    journal.stop();
    deleter.stop();
  }
}
