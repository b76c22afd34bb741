package io.postern.store;

/** Decides whether the submitting thread syncs a batch itself, instead of the journal's thread. */
interface InlineSync {
  /**
   * Under 200 microseconds, a small sync costs about as much as the two hand-offs that it saves.
   */
  InlineSync ON_FAST_DISKS =
      (bytes, syncNs) -> bytes <= Journal.SMALL_BATCH_BYTES && syncNs < 200_000;

  boolean isWorthwhile(long batchBytes, long typicalSyncNs);
}
