package io.postern.server.http;

import static java.net.HttpURLConnection.HTTP_NOT_FOUND;

import io.postern.manager.QueueManager;
import io.postern.manager.internal.ManagerInternals;
import io.postern.manager.replica.GroupStatus;
import io.postern.manager.security.Identity;
import io.postern.manager.status.QueueStatus;
import io.postern.manager.status.Status;
import io.postern.server.http.StatusSampler.StatusSample;
import io.postern.server.text.GroupView;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the console shows outside its tables, as values for JSON. Any thread may call it. */
final class ConsoleViews {
  /** Every XA transaction is prepared for a moment, which should raise no alarm. */
  private static final int IN_DOUBT_AFTER_MS = 5000;

  private final QueueManager manager;
  private final ManagerInternals internals;
  private final StatusSampler sampler;

  /** What the frame around every page shows. */
  record Summary(
      String name,
      String user,
      boolean mayAct,
      String deadLetterQueue,
      int deadLetters,
      long inDoubt,
      @Nullable GroupView group) {}

  ConsoleViews(QueueManager manager, StatusSampler sampler) {
    this.manager = manager;
    internals = ManagerInternals.of(manager);
    this.sampler = sampler;
  }

  Object summary(Operator operator) {
    Status status = internals.statusOrEmpty();
    String user = operator.credentials().user();
    long lateMs = System.currentTimeMillis() - IN_DOUBT_AFTER_MS;
    GroupStatus group = internals.group();
    return new Summary(
        manager.name(),
        user.equals(Identity.TOKEN_USER) ? "By token" : user,
        operator.mayAct(),
        status.deadLetterQueue(),
        status.queues().stream()
            .filter(queue -> queue.name().equals(status.deadLetterQueue()))
            .mapToInt(QueueStatus::depth)
            .sum(),
        status.branches().stream().filter(branch -> branch.preparedAtMs() < lateMs).count(),
        group == null ? null : GroupView.of(group));
  }

  Object totals() {
    StatusSample sample = sampler.latest();
    return Map.of(
        "trend",
        sample.total(),
        "intervalMs",
        StatusSampler.INTERVAL_MS,
        "syncMs",
        sample.syncMs());
  }

  Object queue(String name) {
    Status status = internals.status();
    QueueStatus queue =
        status.queues().stream()
            .filter(one -> one.name().equals(name))
            .findFirst()
            .orElseThrow(() -> new HttpError(HTTP_NOT_FOUND, "There is no local queue " + name));
    boolean takesDeadLetters =
        name.equals(status.deadLetterQueue())
            || status.queues().stream().anyMatch(one -> one.backoutQueue().equals(name));
    return Map.of(
        "queue",
        queue,
        "trend",
        sampler.latest().of(queue),
        "intervalMs",
        StatusSampler.INTERVAL_MS,
        "takesDeadLetters",
        takesDeadLetters);
  }

  Object subscription(String name, String clientId) {
    return internals.status().subscriptions().stream()
        .filter(one -> one.name().equals(name) && one.clientId().equals(clientId))
        .findFirst()
        .orElseThrow(() -> new HttpError(HTTP_NOT_FOUND, "There is no subscription " + name));
  }

  Object network() {
    return ChannelRow.of(internals.status());
  }
}
