package io.postern.store;

/**
 * How long this disk takes over a small sync, and what follows from that. Whichever thread is using
 * the writer owns it.
 */
final class Pace {
  /** A sync of more than this takes as long as its bytes do, and says little of the next. */
  private static final int SMALL_BYTES = 32 << 10;

  private static final long QUICK_NS = 200_000;
  private static final long LONGEST_GAP_NS = 1_000_000;
  private static final int SMOOTHING = 8;
  private static final int GAP_SHARE = 3;

  /** A moving average, which starts out slow until the disk has shown otherwise. */
  private long typicalNs = 2 * QUICK_NS;

  private long gapEndsNs = System.nanoTime();
  private int expectedGroups;

  /** Takes note of a sync, and of how many groups were in it or waited behind it. */
  void synced(long bytes, long startNs, long endNs, int groups) {
    expectedGroups = groups;
    if (bytes <= SMALL_BYTES) {
      // One stall says little, so it counts as no more than a few ordinary syncs.
      typicalNs += (Math.min(endNs - startNs, 4 * typicalNs + 1000) - typicalNs) / SMOOTHING;
    }
    boolean gap = bytes <= SMALL_BYTES && typicalNs >= QUICK_NS;
    gapEndsNs = endNs + (gap ? Math.min(typicalNs / GAP_SHARE, LONGEST_GAP_NS) : 0);
  }

  /** Whether syncing so many bytes costs about what waking another thread to do it would. */
  boolean isQuick(long bytes) {
    return bytes <= SMALL_BYTES && typicalNs < QUICK_NS;
  }

  /**
   * How long the next sync should wait. Those whom a slow sync has just answered come back within a
   * fraction of its time. Without a gap they would miss the next one, so that a sender and a
   * consumer would take turns, each at half speed. The gap ends once all are back, so a lone sender
   * never waits.
   */
  long gapLeftNs(int waitingGroups) {
    return waitingGroups == 0 || waitingGroups >= expectedGroups
        ? 0
        : gapEndsNs - System.nanoTime();
  }
}
