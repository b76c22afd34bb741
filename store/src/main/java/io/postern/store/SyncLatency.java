package io.postern.store;

/** The disk's measured latency for small syncs. One thread at a time records, and any may read. */
final class SyncLatency {

  private static final int SMOOTHING = 8;

  /** A moving average, which starts out slow until the disk has shown otherwise. */
  private volatile long typicalNs = 400_000;

  void record(long bytes, long tookNs) {
    if (bytes <= Journal.SMALL_BATCH_BYTES) {
      long before = typicalNs;
      // Outliers are capped at a few times the average.
      typicalNs = before + (Math.min(tookNs, 4 * before + 1000) - before) / SMOOTHING;
    }
  }

  long typicalNs() {
    return typicalNs;
  }
}
