package io.postern.store;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.LongSupplier;

/**
 * The syncs that are in flight. Each has its own thread, and they may end in any order, but they
 * take effect in the order in which they began. So nothing behind a failed sync is ever durable.
 * Any thread may call it.
 */
final class SyncPipeline {
  /** The most syncs that are in flight at once. */
  static final int MAX_DEPTH = 8;

  private final int maxSyncs;
  private final LongSupplier clockNs;
  private final Queue<Sync> inFlight = new ArrayDeque<>();
  private final SyncDepth depth;
  private int lastHandle;
  private int loneInARow = MAX_DEPTH;
  private volatile SyncStats stats = new SyncStats(0, 0);

  SyncPipeline(int maxSyncs, LongSupplier clockNs) {
    this.maxSyncs = maxSyncs;
    this.clockNs = clockNs;
    depth = new SyncDepth(maxSyncs);
  }

  /** One sync, from when its entries are written until it takes effect. */
  final class Sync {
    private final PreparedSync prepared;
    private final long bytes;
    private final boolean overlaps;
    private boolean forced;

    private Sync(PreparedSync prepared, long bytes, boolean overlaps) {
      this.prepared = prepared;
      this.bytes = bytes;
      this.overlaps = overlaps;
    }

    /** Waits for the disk, and says whether that has made anything durable. */
    boolean run() throws IOException {
      long startNs = clockNs.getAsLong();
      prepared.force().run();
      return finish(this, clockNs.getAsLong() - startNs);
    }
  }

  /** The number of a {@link SyncHandle} that no sync in flight uses, for the next to begin. */
  synchronized int nextHandle() {
    lastHandle = inFlight.isEmpty() ? 0 : (lastHandle + 1) % maxSyncs;
    return lastHandle;
  }

  synchronized Sync begin(PreparedSync prepared, long bytes) {
    Sync sync = new Sync(prepared, bytes, !inFlight.isEmpty());
    loneInARow = sync.overlaps ? 0 : Math.min(MAX_DEPTH, loneInARow + 1);
    inFlight.add(sync);
    return sync;
  }

  /** Whether syncs have overlapped lately, so that the next is likely to. */
  synchronized boolean isOverlapping() {
    return !inFlight.isEmpty() || loneInARow < MAX_DEPTH;
  }

  private synchronized boolean finish(Sync sync, long tookNs) {
    stats = new SyncStats(stats.count() + 1, stats.totalNs() + tookNs);
    depth.record(sync.bytes, tookNs, sync.overlaps);
    sync.forced = true;
    boolean advances = inFlight.element() == sync;
    while (!inFlight.isEmpty() && inFlight.element().forced) {
      inFlight.remove().prepared.whenDurable().run();
    }
    return advances;
  }

  synchronized boolean isEmpty() {
    return inFlight.isEmpty();
  }

  synchronized boolean isFull() {
    return inFlight.size() >= depth.limit();
  }

  /** How many syncs may be in flight now. */
  int depth() {
    return depth.limit();
  }

  long typicalSyncNs() {
    return depth.loneSyncNs();
  }

  SyncStats stats() {
    return stats;
  }
}
