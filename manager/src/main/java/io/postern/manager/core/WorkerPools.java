package io.postern.manager.core;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads for what must not hold up the core. Each exists only while it has work. */
final class WorkerPools implements AutoCloseable {
  private final ThreadPoolExecutor reader = pool("postern-reader", 1);
  private final ThreadPoolExecutor hasher = pool("postern-hasher", 1);
  private final ThreadPoolExecutor resolver = pool("postern-resolver", 8);

  private static ThreadPoolExecutor pool(String name, int threads) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            30,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new DefaultThreadFactory(name, true));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  void read(Runnable task) {
    reader.execute(task);
  }

  void compute(Runnable task) {
    hasher.execute(task);
  }

  void lookUp(Runnable task) {
    resolver.execute(task);
  }

  /** Drops what has not begun, and waits for a read: an interrupt would close its file. */
  @Override
  public void close() {
    for (ThreadPoolExecutor pool : List.of(reader, hasher, resolver)) {
      pool.shutdown();
      pool.getQueue().clear();
    }
    try {
      reader.awaitTermination(1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
