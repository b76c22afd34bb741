package io.postern.manager.turn;

import io.postern.manager.state.Log;
import java.util.ArrayDeque;

/**
 * Carries out large work, such as a purge, in slices. All jobs share one allowance of steps in each
 * turn, and wait while the journal's write batch is full, so neither grows with the size of the
 * work.
 *
 * <p>Owned by the core's thread.
 */
public final class LongJobs {
  private static final int STEPS_PER_TURN = 8192;

  /** This many steps follow each sync even if the write batch is full, so jobs never starve. */
  private static final int STEPS_PER_SYNC = 64;

  private final Log log;
  private final ArrayDeque<Job> jobs = new ArrayDeque<>();
  private int stepsLeft;
  private int guaranteedSteps;
  private long lastDurable;

  /** Work that can pause after any step. */
  public interface Job {
    /** Does about one message's worth. False means that there was nothing left to do. */
    boolean step();
  }

  public LongJobs(Log log) {
    this.log = log;
  }

  /** Does as much as this turn still allows, so a small job is usually over on return. */
  public void start(Job job) {
    while (mayStep()) {
      stepsLeft--;
      guaranteedSteps = Math.max(0, guaranteedSteps - 1);
      if (!job.step()) {
        return;
      }
    }
    jobs.add(job);
  }

  private boolean mayStep() {
    return stepsLeft > 0 && (guaranteedSteps > 0 || !log.isBatchFull());
  }

  /** Gives the jobs a turn, in rotation. */
  public void run() {
    stepsLeft = STEPS_PER_TURN;
    long durable = log.journal().durable();
    guaranteedSteps = durable != lastDurable ? STEPS_PER_SYNC : 0;
    lastDurable = durable;
    while (!jobs.isEmpty() && mayStep()) {
      start(jobs.remove());
    }
  }

  /** Whether another turn is needed at once. If the write batch is full, a sync causes one. */
  public boolean isReady() {
    return !jobs.isEmpty() && !log.isBatchFull();
  }
}
