package io.postern.server.http;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.postern.manager.internal.ManagerInternals;
import io.postern.manager.status.QueueCounts.Rates;
import io.postern.manager.status.QueueStatus;
import io.postern.manager.status.Status;
import io.postern.store.SyncStats;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;

/**
 * Samples the queue manager's status every two seconds, so that a chart has history when its page
 * opens. Its own thread samples, and any thread may read.
 */
final class StatusSampler implements AutoCloseable {
  static final int INTERVAL_MS = 2000;
  private static final long STALE_AFTER_NS = SECONDS.toNanos(30);

  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "postern-sampler"));
  private final ManagerInternals manager;
  private final ScheduledFuture<?> sampling;
  private volatile StatusSample latest;

  /** The queue manager's status at one moment, with its recent history. */
  record StatusSample(
      long atNs,
      Status status,
      SyncStats syncs,
      double syncMs,
      TimeSeries total,
      Map<String, Row> queues) {

    TimeSeries of(QueueStatus queue) {
      Row row = queues.get(queue.name());
      return row == null ? TimeSeries.NONE.plus(queue.depth(), 0, 0) : row.trend();
    }
  }

  record Row(QueueStatus queue, TimeSeries trend) {}

  StatusSampler(ManagerInternals manager) {
    this.manager = manager;
    Status status = manager.statusOrEmpty();
    latest =
        after(new StatusSample(0, status, manager.syncs(), 0, TimeSeries.NONE, Map.of()), status);
    sampling =
        thread.scheduleWithFixedDelay(
            () -> latest = after(latest, manager.statusOrEmpty()),
            INTERVAL_MS,
            INTERVAL_MS,
            MILLISECONDS);
  }

  StatusSample latest() {
    return latest;
  }

  /** A recent sample shows that the core loop is running and the journal is keeping up. */
  boolean isHealthy() {
    return !sampling.isDone() && System.nanoTime() - latest.atNs() < STALE_AFTER_NS;
  }

  /** Whether the queue manager still runs, but has not answered for half a minute. */
  boolean isUnanswered() {
    return !sampling.isDone() && !isHealthy();
  }

  private StatusSample after(StatusSample last, Status status) {
    long nowNs = System.nanoTime();
    Map<String, Row> queues = new HashMap<>();
    double depth = 0;
    double puts = 0;
    double removals = 0;
    for (QueueStatus queue : status.queues()) {
      Row before = last.queues().getOrDefault(queue.name(), new Row(queue, TimeSeries.NONE));
      Rates rates = queue.counts().ratesSince(before.queue().counts(), nowNs - last.atNs());
      queues.put(
          queue.name(),
          new Row(queue, before.trend().plus(queue.depth(), rates.puts(), rates.gets())));
      depth += queue.depth();
      puts += rates.puts();
      removals += rates.gets();
    }
    SyncStats syncs = manager.syncs();
    double syncMs =
        // The counts begin again with each term of a leader.
        Math.max(0, syncs.totalNs() - last.syncs().totalNs())
            / 1e6
            / Math.max(1, syncs.count() - last.syncs().count());
    TimeSeries total = last.total().plus(depth, puts, removals);
    return new StatusSample(nowNs, status, syncs, syncMs, total, queues);
  }

  @Override
  public void close() {
    thread.shutdown();
  }
}
