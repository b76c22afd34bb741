package io.postern.jms.client.protocol;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Sizes a consumer's prefetch to the number of messages that the application processes in {@link
 * #TARGET_BUFFER_NS}. The window starts at zero.
 */
public final class PrefetchWindow {
  private static final long TARGET_BUFFER_NS = 50_000_000;
  private static final int SMOOTHING = 16;

  private static final int MIN_WINDOW_BYTES = 1024;
  private static final int MAX_WINDOW_BYTES = 4 * 1024 * 1024;

  private final Environment environment;
  private final Budget budget;
  private int cap;
  private int window;
  private long averageNs;
  private long deliveredAtNs;
  private boolean processing;

  /** The prefetch memory that the consumers of many connections share. Any thread may call it. */
  public static final class Budget {
    private final long totalBytes;
    private final AtomicInteger consumers = new AtomicInteger();

    public Budget(long totalBytes) {
      this.totalBytes = totalBytes;
    }

    void countConsumers(int change) {
      consumers.addAndGet(change);
    }

    private long shareBytes() {
      return Math.max(MIN_WINDOW_BYTES, totalBytes / Math.max(1, consumers.get()));
    }
  }

  PrefetchWindow(int cap, Environment environment) {
    this.cap = cap;
    this.environment = environment;
    budget = environment.prefetchBudget();
  }

  /** The most bytes that each consumer may have in its buffer and its credit together. */
  int windowBytes() {
    return (int) Math.min(budget.shareBytes(), MAX_WINDOW_BYTES);
  }

  /** Whether messages of this size are small enough to prefetch. */
  boolean hasRoomFor(int messageBytes) {
    return messageBytes <= budget.shareBytes();
  }

  int window() {
    return window;
  }

  void delivered() {
    long nowNs = environment.nowNs();
    finished(nowNs);
    deliveredAtNs = nowNs;
    processing = true;
  }

  /** The buffer is empty. The wait that follows does not count as processing time. */
  void starved() {
    if (processing) {
      finished(environment.nowNs());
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
