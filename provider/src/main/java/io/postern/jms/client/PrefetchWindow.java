package io.postern.jms.client;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Sizes a consumer's prefetch to the number of messages that the application processes in {@link
 * #TARGET_BUFFER_NS}. The window starts at zero. The connection's lock guards it.
 */
final class PrefetchWindow {
  private static final long TARGET_BUFFER_NS = 50_000_000;
  private static final int SMOOTHING = 16;

  private static final int MIN_WINDOW_BYTES = 1024;
  private static final int MAX_WINDOW_BYTES = 4 * 1024 * 1024;

  /** The prefetch memory that all consumers in the JVM share. */
  private static final long TOTAL_BYTES = Runtime.getRuntime().maxMemory() / 8;

  private static final AtomicInteger CONSUMERS = new AtomicInteger();

  private int cap;
  private int window;
  private long averageNs;
  private long deliveredAtNs;
  private boolean processing;

  PrefetchWindow(int cap) {
    this.cap = cap;
  }

  /** Notes that consumers have been attached, or with a negative number detached. */
  static void countConsumers(int change) {
    CONSUMERS.addAndGet(change);
  }

  /** The most bytes that each consumer may have in its buffer and its credit together. */
  static int windowBytes() {
    return (int) Math.min(shareBytes(), MAX_WINDOW_BYTES);
  }

  /** Whether messages of this size are small enough to prefetch. */
  static boolean hasRoomFor(int messageBytes) {
    return messageBytes <= shareBytes();
  }

  private static long shareBytes() {
    return Math.max(MIN_WINDOW_BYTES, TOTAL_BYTES / Math.max(1, CONSUMERS.get()));
  }

  int window() {
    return window;
  }

  void delivered() {
    long nowNs = System.nanoTime();
    finished(nowNs);
    deliveredAtNs = nowNs;
    processing = true;
  }

  /** The buffer is empty. The wait that follows does not count as processing time. */
  void starved() {
    if (processing) {
      finished(System.nanoTime());
    }
  }

  void disable() {
    cap = 0;
  }

  void reset() {
    window = 0;
  }

  private void finished(long nowNs) {
    if (processing) {
      processing = false;
      long spentNs = Math.min(nowNs - deliveredAtNs, 2 * TARGET_BUFFER_NS);
      averageNs = averageNs == 0 ? spentNs : averageNs + (spentNs - averageNs) / SMOOTHING;
      long wanted = TARGET_BUFFER_NS / Math.max(1, averageNs);
      window = (int) Math.min(wanted, Math.min(cap, 2L * window + 1));
    }
  }
}
