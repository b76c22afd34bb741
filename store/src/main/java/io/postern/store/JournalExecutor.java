package io.postern.store;

import org.jspecify.annotations.Nullable;

/** Decides which threads do the journal's work. A simulation does it all on one. */
interface JournalExecutor {
  /** Work that is taken in order, and of which several pieces may then run at once. */
  interface WorkSource {
    /** Returns null if there is nothing to do now. */
    @Nullable Runnable next();
  }

  /** After each {@link #wake}, and after each piece of work, asks for more and runs it. */
  void start(WorkSource source);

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
