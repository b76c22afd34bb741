package io.postern.manager.queue;

import io.postern.manager.turn.LongJobs;
import io.postern.transport.message.Envelope;
import java.util.function.Consumer;

/**
 * Runs a long job whose steps need the content of messages, and pauses it while many of its reads
 * are in flight.
 *
 * <p>Owned by the core's thread.
 */
final class ThrottledReads {
  private static final int MAX_IN_FLIGHT = 64;

  private final LongJobs jobs;
  private final MessageCache cache;
  private final LongJobs.Job job;
  private boolean running;
  private int inFlight;

  ThrottledReads(LongJobs jobs, MessageCache cache, LongJobs.Job job) {
    this.jobs = jobs;
    this.cache = cache;
    this.job = job;
  }

  /** Starts the job, or starts it again because it has more to do. */
  void start() {
    if (!running) {
      running = true;
      jobs.start(this::step);
    }
  }

  private boolean step() {
    running = inFlight < MAX_IN_FLIGHT && job.step();
    return running;
  }

  /** For the job's steps: gives the content of a message that the job holds. */
  void read(int slot, Consumer<Envelope> then) {
    read(slot, then, () -> read(slot, then));
  }

  /** As {@link MessageCache#withContent}, for a message that can be removed meanwhile. */
  void read(int slot, Consumer<Envelope> then, Runnable missed) {
    inFlight++;
    cache.withContent(slot, message -> finish(() -> then.accept(message)), () -> finish(missed));
  }

  private void finish(Runnable outcome) {
    inFlight--;
    outcome.run();
    start();
  }
}
