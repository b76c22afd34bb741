package io.postern.server.http;

import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.util.Comparator.comparing;
import static java.util.Map.entry;

import io.postern.manager.QueueManager;
import io.postern.manager.internal.ManagerInternals;
import io.postern.manager.replica.GroupStatus;
import io.postern.manager.security.Identity;
import io.postern.manager.session.ConnectionStatus;
import io.postern.manager.status.QueueStatus;
import io.postern.manager.status.Status;
import io.postern.manager.status.Status.SubscriptionStatus;
import io.postern.manager.trigger.TriggerStatus;
import io.postern.server.http.StatusSampler.StatusSample;
import io.postern.server.text.GroupView;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the console's pages show, as values for JSON. Any thread may call it. */
final class ConsoleViews {
  static final int MAX_ROWS = 200;

  /** A queue whose oldest message is younger than this is not counted as backlogged. */
  private static final int BACKLOG_AGE_MS = 2000;

  /** Backlogs by depth, then the rest by name, so that rows stay in place under traffic. */
  private static final Comparator<QueueStatus> BACKLOGS_FIRST =
      Comparator.<QueueStatus>comparingInt(
              queue -> queue.oldestAgeMs() < BACKLOG_AGE_MS ? 0 : -queue.depth())
          .thenComparing(queue -> queue.name().startsWith("SYSTEM."))
          .thenComparing(QueueStatus::name);

  private final QueueManager manager;
  private final ManagerInternals internals;
  private final StatusSampler sampler;

  /** The first rows of a list, and how long the list is. */
  private record Page<T>(List<T> rows, int total) {}

  record Summary(
      String name,
      String user,
      String deadLetterQueue,
      int deadLetters,
      @Nullable GroupView group) {}

  private record QueueRow(QueueStatus queue, float[] depths, float putRate, float removalRate) {}

  ConsoleViews(QueueManager manager, StatusSampler sampler) {
    this.manager = manager;
    internals = ManagerInternals.of(manager);
    this.sampler = sampler;
  }

  Object summary(String user) {
    StatusSample sample = sampler.latest();
    String deadLetterQueue = sample.status().deadLetterQueue();
    StatusSampler.Row row = sample.queues().get(deadLetterQueue);
    GroupStatus group = internals.group();
    return new Summary(
        manager.name(),
        user.equals(Identity.TOKEN_USER) ? "By token" : user,
        deadLetterQueue,
        row == null ? 0 : row.queue().depth(),
        group == null ? null : GroupView.of(group));
  }

  Object queues(String filter) {
    Status status = internals.status();
    StatusSample sample = sampler.latest();
    Page<QueueStatus> page = page(status.queues(), QueueStatus::name, filter, BACKLOGS_FIRST);
    List<QueueRow> rows = page.rows().stream().map(queue -> row(queue, sample.of(queue))).toList();
    return Map.ofEntries(
        entry("queues", new Page<>(rows, page.total())),
        entry("depth", status.queues().stream().mapToLong(QueueStatus::depth).sum()),
        entry("trend", sample.total()),
        entry("intervalMs", StatusSampler.INTERVAL_MS),
        entry("syncMs", sample.syncMs()),
        entry("deadLetterQueue", status.deadLetterQueue()));
  }

  private static QueueRow row(QueueStatus queue, TimeSeries trend) {
    return new QueueRow(
        queue, trend.depths(), TimeSeries.last(trend.puts()), TimeSeries.last(trend.removals()));
  }

  Object queue(String name) {
    Status status = internals.status();
    QueueStatus queue = find(status, name);
    boolean takesDeadLetters =
        name.equals(status.deadLetterQueue())
            || status.queues().stream().anyMatch(one -> one.backoutQueue().equals(name));
    return Map.ofEntries(
        entry("queue", queue),
        entry("trend", sampler.latest().of(queue)),
        entry("intervalMs", StatusSampler.INTERVAL_MS),
        entry("takesDeadLetters", takesDeadLetters));
  }

  static QueueStatus find(Status status, String name) {
    return status.queues().stream()
        .filter(queue -> queue.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new HttpError(HTTP_NOT_FOUND, "There is no local queue " + name));
  }

  Object channels() {
    return Map.of("name", manager.name(), "channels", internals.status().channels());
  }

  Object triggers(String filter) {
    return page(
        internals.status().triggers(),
        one -> String.join(" ", one.queue(), one.process(), one.initiationQueue()),
        filter,
        comparing(TriggerStatus::queue));
  }

  Object connections(String filter) {
    return page(
        internals.status().connections(),
        one -> String.join(" ", one.application(), one.user(), one.peer(), one.clientId()),
        filter,
        comparing(ConnectionStatus::application).thenComparing(ConnectionStatus::id));
  }

  Object subscriptions(String filter) {
    return page(
        internals.status().subscriptions(),
        one -> String.join(" ", one.name(), one.topic(), one.clientId()),
        filter,
        comparing(SubscriptionStatus::name).thenComparing(SubscriptionStatus::clientId));
  }

  private static <T> Page<T> page(
      List<T> all, Function<T, String> words, String filter, Comparator<T> order) {
    String wanted = filter.strip().toLowerCase(Locale.ROOT);
    List<T> found =
        all.stream()
            .filter(one -> words.apply(one).toLowerCase(Locale.ROOT).contains(wanted))
            .sorted(order)
            .toList();
    return new Page<>(found.subList(0, Math.min(MAX_ROWS, found.size())), found.size());
  }
}
