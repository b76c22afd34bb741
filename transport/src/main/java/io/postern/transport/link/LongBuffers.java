package io.postern.transport.link;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Memory for the long messages that are arriving in this JVM. Clearing 100 MB takes long enough to
 * stall an event loop, so it is done here; and together they get a quarter of the heap, beyond
 * which they wait their turn. Any thread may call it.
 */
final class LongBuffers {
  private static final int KILOBYTES = (int) (Runtime.getRuntime().maxMemory() / 4 / 1024);
  private static final Semaphore ROOM = new Semaphore(KILOBYTES);
  private static final Executor ALLOCATOR =
      new ThreadPoolExecutor(
          0,
          1,
          100,
          TimeUnit.MILLISECONDS,
          new LinkedBlockingQueue<>(),
          new DefaultThreadFactory("postern-allocator", true));

  private LongBuffers() {}

  /** A longer copy of the start of a message. However it ends, {@link #release} must follow. */
  static CompletableFuture<byte[]> extend(byte[] start, int length) {
    return CompletableFuture.supplyAsync(
        () -> {
          ROOM.acquireUninterruptibly(share(length));
          return Arrays.copyOf(start, length);
        },
        ALLOCATOR);
  }

  static void release(int length) {
    ROOM.release(share(length));
  }

  /** Whether a message is waiting for its turn. */
  static boolean isWanted() {
    return ROOM.hasQueuedThreads();
  }

  /** One that is over the whole budget may still come, alone. */
  private static int share(int length) {
    return Math.min(KILOBYTES, length / 1024);
  }
}
