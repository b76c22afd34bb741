package io.postern.manager.trace;

import io.postern.manager.turn.Scheduler;
import io.postern.transport.Printable;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;

/**
 * Limits how many lines of one kind are logged in a minute. Past the limit it counts them by queue,
 * and logs the counts as the minute ends.
 *
 * <p>Owned by the core's thread.
 */
public final class LogQuota {
  private static final int PERIOD_MS = 60_000;
  private static final int MAX_QUEUES_NAMED = 50;

  private final Logger log;
  private final Scheduler scheduler;
  private final String what;
  private final int limit;
  private final Map<String, Long> unlogged = new TreeMap<>();
  private long periodEndMs = Long.MIN_VALUE;
  private int used;

  /** Allows {@code limit} lines a minute about {@code what}, which is a plural noun. */
  public LogQuota(Logger log, Scheduler scheduler, String what, int limit) {
    this.log = log;
    this.scheduler = scheduler;
    this.what = what;
    this.limit = limit;
  }

  /** Says whether a line about a queue may be logged now, and counts it if not. */
  public boolean admits(String queue) {
    if (unlogged.isEmpty()) {
      long nowMs = scheduler.monotonicMs();
      if (nowMs >= periodEndMs) {
        periodEndMs = nowMs + PERIOD_MS;
        used = 0;
      }
      if (used++ < limit) {
        return true;
      }
      log.warn("There are over {} {} in this minute, so the rest are only counted", limit, what);
      scheduler.after(periodEndMs - nowMs, this::logCounts);
    }
    boolean named = unlogged.size() < MAX_QUEUES_NAMED || unlogged.containsKey(queue);
    unlogged.merge(named ? queue : "other queues", 1L, Long::sum);
    return false;
  }

  /** Logs what has only been counted, if anything has. */
  public void logCounts() {
    if (unlogged.isEmpty()) {
      return;
    }
    String counts =
        unlogged.entrySet().stream()
            .map(count -> count.getValue() + " on " + count.getKey())
            .collect(Collectors.joining(", "));
    log.warn("Further {} in the last minute: {}", what, Printable.of(counts));
    unlogged.clear();
  }
}
