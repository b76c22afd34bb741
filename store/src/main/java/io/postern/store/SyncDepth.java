package io.postern.store;

/**
 * Learns from their timing whether this disk serves several syncs at once. One that takes them in
 * turn gets one at a time, since its clients do better to share a sync than to queue for their own.
 * One thread at a time records, and any may read.
 */
final class SyncDepth {
  /** The overlapping syncs that are judged together. */
  private static final int SAMPLE = 32;

  /** After a poor sample, this many syncs go one at a time before the next sample. */
  private static final int LONE_SYNCS = 1000;

  private final int maxSyncs;
  private final SyncLatency lone = new SyncLatency();
  private int sampled;
  private int queued;
  private int loneSyncsLeft;
  private volatile int limit = 1;

  SyncDepth(int maxSyncs) {
    this.maxSyncs = maxSyncs;
  }

  void record(long bytes, long tookNs, boolean overlapped) {
    if (!overlapped) {
      lone.record(bytes, tookNs);
      loneSyncsLeft = Math.max(0, loneSyncsLeft - 1);
    } else if (bytes <= Journal.SMALL_BATCH_BYTES) {
      sample(tookNs);
    }
    boolean isQuick = InlineSync.ON_FAST_DISKS.isWorthwhile(0, lone.typicalNs());
    limit = isQuick || loneSyncsLeft > 0 ? 1 : maxSyncs;
  }

  /** A sync that took half as long again as a lone one is taken to have queued behind another. */
  private void sample(long tookNs) {
    if (2 * tookNs > 3 * lone.typicalNs()) {
      queued++;
    }
    if (++sampled == SAMPLE) {
      if (4 * queued > 3 * SAMPLE) {
        loneSyncsLeft = LONE_SYNCS;
      }
      sampled = 0;
      queued = 0;
    }
  }

  /** How many syncs may be in flight. */
  int limit() {
    return limit;
  }

  /** About how long the sync of a small batch takes when it is the only one. */
  long loneSyncNs() {
    return lone.typicalNs();
  }
}
