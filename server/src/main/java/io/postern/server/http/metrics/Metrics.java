package io.postern.server.http.metrics;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.DiskSpaceMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.postern.manager.QueueManager;
import io.postern.manager.channel.ChannelStatus;
import io.postern.manager.internal.ManagerInternals;
import io.postern.manager.replica.GroupStatus;
import io.postern.manager.replica.GroupStatus.Member;
import io.postern.manager.status.BranchStatus;
import io.postern.manager.status.ChannelSummary;
import io.postern.manager.status.DefinedSubscriptionStatus;
import io.postern.manager.status.QueueStatus;
import io.postern.manager.status.Status;
import io.postern.manager.status.Status.SubscriptionStatus;
import io.postern.manager.transaction.PreparedBranch.BranchState;
import io.postern.manager.trigger.TriggerStatus;
import io.postern.transport.net.CertificateExpiry;
import java.util.Comparator;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/** Every meter; docs/console.md lists them. Any thread may scrape, one at a time. */
public final class Metrics implements AutoCloseable {
  public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final JvmGcMetrics garbage = new JvmGcMetrics();
  private final QueueManager manager;
  private final MeterFamily<Status> whole = new MeterFamily<>(registry, status -> Tags.empty());
  private final MeterFamily<QueueStatus> queues =
      new MeterFamily<>(registry, queue -> Tags.of("queue", queue.name()));
  private final MeterFamily<SubscriptionStatus> subscriptions =
      new MeterFamily<>(
          registry, one -> Tags.of("subscription", one.name(), "client", one.clientId()));
  private final MeterFamily<DefinedSubscriptionStatus> definedSubscriptions =
      new MeterFamily<>(registry, one -> Tags.of("subscription", one.name(), "queue", one.queue()));
  private final MeterFamily<ChannelSummary> channels =
      new MeterFamily<>(registry, summary -> Tags.of("channel", summary.channel().name()));
  private final MeterFamily<TriggerStatus> triggers =
      new MeterFamily<>(registry, trigger -> Tags.of("queue", trigger.queue()));
  private final MeterFamily<BranchStatus> oldestBranches =
      new MeterFamily<>(
          registry,
          branch ->
              Tags.of("application", branch.owner().application(), "user", branch.owner().user()));
  private final MeterFamily<GroupStatus> group =
      new MeterFamily<>(registry, status -> Tags.empty());
  private final MeterFamily<Member> replicas = new MeterFamily<>(registry, Metrics::labelOf);
  private final MeterFamily<Member> lags = new MeterFamily<>(registry, Metrics::labelOf);
  private final MeterFamily<CertificateExpiry> certificates =
      new MeterFamily<>(
          registry, one -> Tags.of("store", one.store().toString(), "subject", one.subject()));

  public Metrics(QueueManager manager) {
    this.manager = manager;
    registry.config().commonTags("qmgr", manager.name());
    describeObjects();
    describeDoubt();
    describeDuplicates();
    describeGroup();
    certificates.gauge(
        "postern.certificate.expiry.timestamp.seconds",
        "When the certificate expires, since 1970",
        one -> (double) one.notAfter().getEpochSecond());
    // A meter holds its subject weakly, so that must be something which stays in use.
    FunctionTimer.builder(
            "postern.journal.sync",
            manager,
            one -> ManagerInternals.of(one).syncs().count(),
            one -> (double) ManagerInternals.of(one).syncs().totalNs(),
            NANOSECONDS)
        .description("Time spent forcing commits to disk")
        .register(registry);
    Stream.of(
            garbage,
            new JvmMemoryMetrics(),
            new JvmThreadMetrics(),
            new ProcessorMetrics(),
            new FileDescriptorMetrics(),
            new UptimeMetrics(),
            new DiskSpaceMetrics(manager.dataFolder().path().toFile()))
        .forEach(binder -> binder.bindTo(registry));
  }

  private void describeObjects() {
    whole.gauge("postern.connections", "Open connections", status -> status.connections().size());
    queues
        .gauge("postern.queue.depth", "Messages on the queue", QueueStatus::depth)
        .gauge("postern.queue.max.depth", "Its MAXDEPTH", QueueStatus::maxDepth)
        .gauge(
            "postern.queue.oldest.age.seconds",
            "Age of the first message that waits",
            queue -> queue.oldestAgeMs() / 1000.0)
        .gauge("postern.queue.consumers", "Consumers and channels on it", QueueStatus::consumers)
        .gauge("postern.queue.senders", "Sessions that have sent to it", QueueStatus::senders)
        .gauge("postern.queue.held", "Messages out with consumers", QueueStatus::held)
        .gauge("postern.queue.delayed", "Messages that wait for their time", QueueStatus::delayed)
        .gauge("postern.queue.prepared", "Messages in prepared XA branches", QueueStatus::prepared)
        .counter(
            "postern.queue.backouts",
            "Deliveries that were backed out",
            queue -> (double) queue.backouts())
        .counter("postern.queue.puts", "Messages that arrived", queue -> (double) queue.puts())
        .counter("postern.queue.gets", "Messages that left", queue -> (double) queue.removals());
    subscriptions.gauge(
        "postern.subscription.depth", "Messages kept for it", SubscriptionStatus::depth);
    definedSubscriptions.gauge(
        "postern.subscription.blocked",
        "One if a SUB's queue cannot take a publication",
        one -> one.error().isEmpty() ? 0 : 1);
    channels
        .gauge("postern.channel.in.doubt", "Sent, not confirmed", one -> one.channel().inDoubt())
        .counter(
            "postern.channel.messages", "Messages moved", one -> (double) one.channel().messages());
    triggers.counter("postern.trigger.fired", "Trigger messages", one -> (double) one.fired());
    states(channels, "channel", ChannelStatus.ChannelState.values(), one -> one.channel().state());
    states(triggers, "trigger", TriggerStatus.TriggerState.values(), TriggerStatus::state);
  }

  private void describeDuplicates() {
    whole
        .counter(
            "postern.duplicates.dropped",
            "Messages dropped for their duplicate ids",
            status -> (double) status.duplicates().dropped())
        .gauge(
            "postern.duplicates.memory.bytes",
            "Heap that duplicate ids are charged",
            status -> (double) status.duplicates().heapBytes())
        .gauge(
            "postern.duplicates.memory.max.bytes",
            "The charge at which new duplicate ids are refused",
            status -> (double) status.duplicates().limitBytes());
  }

  private void describeDoubt() {
    whole
        .gauge(
            "postern.xa.prepared",
            "XA branches that are prepared",
            status -> (double) prepared(status).count())
        .gauge(
            "postern.xa.heuristic",
            "Branches that an operator completed, not yet forgotten",
            status -> (double) (status.branches().size() - prepared(status).count()))
        .gauge("postern.dead.letters", "Messages on the dead-letter queue", Metrics::deadLetters);
    oldestBranches.gauge(
        "postern.xa.oldest.age.seconds",
        "Age of an application's oldest prepared branch",
        branch -> Math.max(0, System.currentTimeMillis() - branch.preparedAtMs()) / 1000.0);
  }

  private static Stream<BranchStatus> prepared(Status status) {
    return status.branches().stream().filter(branch -> branch.state() == BranchState.PREPARED);
  }

  private static double deadLetters(Status status) {
    return status.queues().stream()
        .filter(queue -> queue.name().equals(status.deadLetterQueue()))
        .mapToInt(QueueStatus::depth)
        .sum();
  }

  private void describeGroup() {
    group
        .gauge("postern.group.term", "The term that this replica is in", GroupStatus::term)
        .gauge(
            "postern.group.has.leader",
            "One if this replica knows of a leader",
            one -> one.leader() == null ? 0 : 1);
    states(group, "group", GroupStatus.Role.values(), GroupStatus::role);
    replicas
        .gauge("postern.replica.votes", "One if it has a vote", one -> one.votes() ? 1 : 0)
        .gauge(
            "postern.replica.reachable", "One if it is connected", one -> one.reachable() ? 1 : 0);
    lags.gauge("postern.replica.lag", "Committed entries that it lacks", Member::lagEntries);
  }

  private static Tags labelOf(Member replica) {
    return Tags.of("replica", replica.address().toString());
  }

  private static <T> void states(
      MeterFamily<T> family, String noun, Enum<?>[] states, Function<T, Enum<?>> current) {
    for (Enum<?> state : states) {
      family.gauge(
          "postern." + noun + ".state",
          "One for the state that it is in, and zero for the others",
          thing -> current.apply(thing) == state ? 1 : 0,
          "state",
          state.name().toLowerCase(Locale.ROOT));
    }
  }

  /** Temporary queues and subscriptions are left out: each name would be a new time series. */
  public synchronized String scrape() {
    ManagerInternals internals = ManagerInternals.of(manager);
    Status status = internals.statusOrEmpty();
    GroupStatus seen = internals.group();
    if (seen != null) {
      group.update(Stream.of(seen));
      replicas.update(seen.replicas().stream());
      lags.update(seen.replicas().stream().filter(one -> one.lagEntries() >= 0));
    }
    certificates.update(internals.tls().expiries().stream());
    whole.update(Stream.of(status));
    queues.update(
        status.queues().stream().filter(queue -> queue.role() != QueueStatus.Role.TEMPORARY));
    subscriptions.update(status.subscriptions().stream().filter(SubscriptionStatus::durable));
    definedSubscriptions.update(status.definedSubscriptions().stream());
    channels.update(status.channels().stream());
    triggers.update(status.triggers().stream());
    // Of those with the same labels the last counts, so the oldest must come last.
    oldestBranches.update(
        prepared(status).sorted(Comparator.comparingLong(BranchStatus::preparedAtMs).reversed()));
    return registry.scrape();
  }

  @Override
  public void close() {
    garbage.close();
    registry.close();
  }
}
