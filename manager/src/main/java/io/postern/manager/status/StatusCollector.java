package io.postern.manager.status;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.channel.ChannelStatus;
import io.postern.manager.channel.ChannelStatus.ChannelState;
import io.postern.manager.channel.Channels;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.session.ServerConnections;
import io.postern.manager.status.Status.SubscriptionStatus;
import io.postern.manager.topic.Subscription;
import io.postern.manager.topic.Subscriptions;
import io.postern.manager.trigger.Triggers;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** Gathers a {@link Status} without holding up other work. Owned by the core's thread. */
public final class StatusCollector {
  private final QueueStatusCollector queues;
  private final Catalog catalog;
  private final Subscriptions subscriptions;
  private final Channels channels;
  private final ServerConnections connections;
  private final Triggers triggers;

  public StatusCollector(
      QueueStatusCollector queues,
      Catalog catalog,
      Subscriptions subscriptions,
      Channels channels,
      ServerConnections connections,
      Triggers triggers) {
    this.queues = queues;
    this.catalog = catalog;
    this.subscriptions = subscriptions;
    this.channels = channels;
    this.connections = connections;
    this.triggers = triggers;
  }

  /** Answers in this turn or a later one. */
  public void collect(Consumer<Status> done) {
    queues.collect(rows -> done.accept(status(rows)));
  }

  private Status status(List<QueueStatus> rows) {
    return new Status(
        catalog.name(),
        catalog.manager().get(Attribute.DEADQ),
        Collections.unmodifiableList(rows),
        catalog.all(ObjectType.CHANNEL).stream().map(this::summarise).toList(),
        triggers.status(),
        connections.status(),
        subscriptions.all().stream().map(StatusCollector::describe).toList());
  }

  private ChannelSummary summarise(Definition channel) {
    List<ChannelStatus> instances = channels.status(channel);
    ChannelStatus first =
        instances.stream()
            .filter(one -> one.state() == ChannelState.PAUSED)
            .findFirst()
            .orElse(instances.get(0));
    long messages = channels.moved(channel);
    boolean idle = first.state() == ChannelState.INACTIVE || first.state() == ChannelState.STOPPED;
    String name = channel.has(Attribute.XMITQ) ? channel.get(Attribute.XMITQ) : "";
    LocalQueue queue = catalog.localQueue(name);
    return new ChannelSummary(
        first.withMessages(messages),
        idle ? 0 : instances.size(),
        name,
        queue == null ? 0 : queue.depth());
  }

  public static SubscriptionStatus describe(Subscription subscription) {
    LocalQueue queue = subscription.queue();
    return new SubscriptionStatus(
        queue.name(),
        subscription.clientIdentity().clientId(),
        subscription.source().address().name(),
        subscription.source().selector(),
        queue.isDurable(),
        queue.depth(),
        queue.consumerCount());
  }
}
