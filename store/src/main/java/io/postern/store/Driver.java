package io.postern.store;

import java.util.function.BooleanSupplier;

/** Decides which threads do the journal's work. A simulation does it all on one. */
interface Driver {
  /** Calls {@code step} after each {@link #wake}, until it finds nothing to do. */
  void start(BooleanSupplier step);

  void wake();

  /** Whether steps run in real time, so that the disk's pace may decide who syncs and when. */
  boolean isLive();

  /** Runs slow work that no commit should wait for. */
  void runAside(Runnable work);

  /** Called within a step, to wait a moment for disk space. False means give up. */
  boolean pause();

  /** Returns when all work is done and no thread is left. */
  void stop();
}
