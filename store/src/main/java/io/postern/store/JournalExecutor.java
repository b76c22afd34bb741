package io.postern.store;

import java.util.function.BooleanSupplier;

/** Decides which threads do the journal's work. A simulation does it all on one. */
interface JournalExecutor {
  /** Calls {@code step} after each {@link #wake}, until it finds nothing to do. */
  void start(BooleanSupplier step);

  void wake();

  /** The monotonic clock by which syncs are timed. */
  long nowNs();

  /** Whether measured sync latency may decide which thread syncs, and when. */
  boolean timesSyncs();

  /** For how long a measurement of the free space may be used. */
  long spaceSampleNs();

  /** Runs slow work that no sync should wait for. */
  void runInBackground(Runnable work);

  /**
   * Waits a moment, within a step or a read, for disk space or descriptors. False means give up.
   */
  boolean pause();

  /** Returns when all work is done and no thread is left. */
  void stop();
}
