package io.postern.server.overload;

import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** What all the applications of a run have done so far. Any thread may call it. */
final class Progress {
  private final Map<String, Long> counts = new ConcurrentSkipListMap<>();
  private final Map<Limit, Integer> limitsReached = new ConcurrentHashMap<>();
  private volatile long lastEventNs = System.nanoTime();

  void count(String event, long times) {
    counts.merge(event, times, Long::sum);
    lastEventNs = System.nanoTime();
  }

  /** Refusals that differ only in a number or a destination's name count as one kind. */
  void refused(JMSException refusal) {
    String cause = refusal.getMessage().split("\\. | \\(reason")[0];
    count("refused: " + cause.replaceAll("\\S*APP\\d\\S+|\\b\\d+\\b", "*"), 1);
  }

  void reached(Limit limit) {
    limitsReached.merge(limit, 1, Integer::sum);
  }

  Set<Limit> limitsReached() {
    return limitsReached.keySet();
  }

  /** Whether this limit has been reached, or the other so often that it stands in the way. */
  boolean isFull(Limit aim) {
    return limitsReached.containsKey(aim)
        || limitsReached.values().stream().anyMatch(times -> times > 200);
  }

  Duration idleTime() {
    return Duration.ofNanos(System.nanoTime() - lastEventNs);
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    counts.forEach((event, count) -> text.append("%10s %s%n".formatted(count, event)));
    return text.toString();
  }
}
