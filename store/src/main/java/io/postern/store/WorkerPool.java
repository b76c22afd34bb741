package io.postern.store;

import io.postern.store.JournalExecutor.WorkSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Threads that take work from one source until it has none. They sleep in between, and are never
 * interrupted, which would close the file in use. A further thread starts only when all are busy.
 * Any thread may call it.
 */
final class WorkerPool {
  private final String name;
  private int maxThreads;
  private final List<Thread> threads = new ArrayList<>();

  /** The last to fall asleep is first, since its caches are warmest. */
  private final Deque<Worker> idle = new ArrayDeque<>();

  private @Nullable WorkSource source;

  /** A wake found every thread busy, so the next to finish must look again. */
  private boolean missedWake;

  private boolean stopping;

  WorkerPool(String name, int maxThreads) {
    this.name = name;
    this.maxThreads = maxThreads;
  }

  synchronized void start(WorkSource work) {
    source = work;
    addThread(work);
  }

  private void addThread(WorkSource work) {
    Thread thread = new Worker(work).thread;
    thread.setDaemon(true);
    thread.start();
    threads.add(thread);
  }

  /** Makes sure that some thread asks for work after this call. */
  void wake() {
    Worker woken = takeIdle();
    if (woken != null) {
      woken.wake();
    }
  }

  private synchronized @Nullable Worker takeIdle() {
    if (idle.isEmpty() && !tryToAddThread()) {
      missedWake = true;
    }
    return idle.poll();
  }

  private boolean tryToAddThread() {
    if (source == null || stopping || threads.size() == maxThreads) {
      return false;
    }
    try {
      addThread(source);
      return true;
    } catch (OutOfMemoryError atThreadLimit) {
      // The threads that there are can do all the work.
      maxThreads = threads.size();
      return false;
    }
  }

  synchronized boolean isRunning() {
    return source != null && !stopping;
  }

  /** Returns when no work and no thread is left. */
  void stop() {
    List<Thread> started;
    synchronized (this) {
      stopping = true;
      started = List.copyOf(threads);
      while (!idle.isEmpty()) {
        idle.remove().wake();
      }
    }
    boolean interrupted = false;
    for (Thread thread : started) {
      while (thread.isAlive()) {
        try {
          thread.join();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private final class Worker {
    private final Thread thread;

    /** A flag of its own, because a lock taken during the work could consume the park permit. */
    private volatile boolean asleep;

    Worker(WorkSource work) {
      thread = new Thread(() -> run(work), name);
    }

    private void run(WorkSource work) {
      while (true) {
        Runnable next = work.next();
        if (next != null) {
          next.run();
        } else if (!rest()) {
          return;
        }
        while (asleep) {
          LockSupport.park(this);
        }
      }
    }

    /** Joins the idle threads, unless it must look again. False means that it ends. */
    private boolean rest() {
      synchronized (WorkerPool.this) {
        if (missedWake) {
          missedWake = false;
          return true;
        }
        if (!stopping) {
          asleep = true;
          idle.push(this);
        }
        return !stopping;
      }
    }

    void wake() {
      asleep = false;
      LockSupport.unpark(thread);
    }
  }
}
