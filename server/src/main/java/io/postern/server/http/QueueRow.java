package io.postern.server.http;

import io.postern.manager.status.QueueStatus;
import java.util.Comparator;

/** A queue in the console's table, with its recent depths and its messages a second. */
record QueueRow(
    QueueStatus queue,
    boolean isDeadLetterQueue,
    float[] depths,
    float putRate,
    float removalRate) {

  /** Backlogs by depth, then the rest by name, so that rows stay in place under traffic. */
  static final Comparator<QueueRow> BACKLOGS_FIRST =
      Comparator.<QueueRow>comparingInt(row -> row.isBacklog() ? -row.queue().depth() : 0)
          .thenComparing(row -> row.queue().name().startsWith("SYSTEM."))
          .thenComparing(row -> row.queue().name());

  private static final int BACKLOG_AGE_MS = 2000;

  static QueueRow of(QueueStatus queue, TimeSeries trend, String deadLetterQueue) {
    return new QueueRow(
        queue,
        queue.name().equals(deadLetterQueue),
        trend.depths(),
        TimeSeries.last(trend.puts()),
        TimeSeries.last(trend.removals()));
  }

  /** Held and delayed messages have no age, so more than a second's worth of any kind counts. */
  private boolean isBacklog() {
    return queue.oldestAgeMs() >= BACKLOG_AGE_MS || queue.depth() > removalRate;
  }
}
