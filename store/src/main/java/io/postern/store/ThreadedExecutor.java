package io.postern.store;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One thread that writes and syncs, and one that deletes. Both sleep while there is no work, and
 * neither is ever interrupted, which would close the file in use.
 */
final class ThreadedExecutor implements JournalExecutor {

  private static final long SPACE_SAMPLE_NS = TimeUnit.MILLISECONDS.toNanos(100);

  private final Queue<Runnable> background = new ConcurrentLinkedQueue<>();
  private final WorkerThread journal = new WorkerThread("postern-journal");
  private final WorkerThread deleter = new WorkerThread("postern-journal-deleter");
  private final SpaceWait space;

  ThreadedExecutor() {
    this(new SpaceWait());
  }

  ThreadedExecutor(SpaceWait space) {
    this.space = space;
  }

  @Override
  public void start(BooleanSupplier step) {
    deleter.start(this::runNextInBackground);
    journal.start(step);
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

  private boolean runNextInBackground() {
    Runnable work = background.poll();
    if (work != null) {
      work.run();
    }
    return work != null;
  }

  @Override
  public boolean pause() {
    return journal.thread != null && !journal.stopping && space.pause();
  }

  @Override
  public void stop() {
    journal.stop();
    deleter.stop();
  }

  private static final class WorkerThread {
    private final String name;
    private volatile @Nullable Thread thread;
    private volatile boolean woken;
    private volatile boolean stopping;

    WorkerThread(String name) {
      this.name = name;
    }

    void start(BooleanSupplier step) {
      Thread started = new Thread(() -> run(step), name);
      started.setDaemon(true);
      thread = started;
      started.start();
    }

    /** Uses a flag, because a lock taken within a step could consume the thread's park permit. */
    void wake() {
      woken = true;
      LockSupport.unpark(thread);
    }

    private void run(BooleanSupplier step) {
      while (true) {
        woken = false;
        boolean last = stopping;
        if (!step.getAsBoolean()) {
          if (last) {
            return;
          }
          while (!woken) {
            LockSupport.park(this);
          }
        }
      }
    }

    void stop() {
      stopping = true;
      wake();
      boolean interrupted = false;
      for (Thread running = thread; running != null && running.isAlive(); ) {
        try {
          running.join();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
