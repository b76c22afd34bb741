package io.postern.manager.status;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.channel.ChannelStatus;
import io.postern.manager.channel.ChannelStatus.ChannelState;
import io.postern.manager.channel.Channels;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.mqsc.WhereClause;
import io.postern.manager.queue.Handle;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.session.ServerConnections;
import io.postern.manager.status.Status.SubscriptionStatus;
import io.postern.manager.topic.Subscription;
import io.postern.manager.topic.Subscriptions;
import io.postern.manager.trigger.TriggerStatus;
import io.postern.manager.trigger.Triggers;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Gathers a {@link Status} without holding up other work. Owned by the core's thread. */
public final class StatusCollector {
  private final QueueStatusCollector queues;
  private final BranchStatusCollector branches;
  private final Catalog catalog;
  private final Subscriptions subscriptions;
  private final Channels channels;
  private final ServerConnections connections;
  private final Triggers triggers;

  public StatusCollector(
      QueueStatusCollector queues,
      BranchStatusCollector branches,
      Catalog catalog,
      Subscriptions subscriptions,
      Channels channels,
      ServerConnections connections,
      Triggers triggers) {
    this.queues = queues;
    this.branches = branches;
    this.catalog = catalog;
    this.subscriptions = subscriptions;
    this.channels = channels;
    this.connections = connections;
    this.triggers = triggers;
  }

  /** Answers in this turn or a later one. */
  public void collect(Consumer<Status> done) {
    queues("*", rows -> branches("*", inDoubt -> done.accept(status(rows, inDoubt))));
  }

  /** The local queues that a name covers. Here and below, a name may end in the wildcard. */
  public void queues(String name, Consumer<List<QueueStatus>> done) {
    queues.collect(name, done);
  }

  /** The XA branches in doubt, oldest first. */
  public void branches(String name, Consumer<List<BranchStatus>> done) {
    branches.collect(name, done);
  }

  /** Who has the queues and subscriptions of a name open, or publishes on such a topic. */
  public Stream<Handle> handles(String name) {
    return Stream.concat(
        queuesAndSubscriptions(name).flatMap(LocalQueue::handles), publishers(name));
  }

  /** Whether a local queue, a subscription or a topic with a publisher has a name. */
  public boolean hasQueue(String name) {
    return queuesAndSubscriptions(name).findAny().isPresent()
        || publishers(name).findAny().isPresent();
  }

  private Stream<Handle> publishers(String topic) {
    return subscriptions.publishers().filter(one -> WhereClause.fits(topic, one.queue()));
  }

  private Stream<LocalQueue> queuesAndSubscriptions(String name) {
    Stream<LocalQueue> subscribed =
        subscriptions.all().stream()
            .map(Subscription::queue)
            .filter(queue -> WhereClause.fits(name, queue.name()));
    return Stream.concat(queues.named(name), subscribed);
  }

  public List<TriggerStatus> triggers() {
    return triggers.status();
  }

  private Status status(List<QueueStatus> rows, List<BranchStatus> inDoubt) {
    return new Status(
        catalog.name(),
        queues.deadLetterQueue(),
        Collections.unmodifiableList(rows),
        catalog.all(ObjectType.CHANNEL).stream().map(this::summarise).toList(),
        triggers.status(),
        connections.status(),
        subscriptions.all().stream().map(StatusCollector::describe).toList(),
        queues.definedSubscriptions(),
        inDoubt,
        queues.duplicates());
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
        queue == null ? 0 : queue.depth(),
        channel.has(Attribute.CONNAME) ? channel.text(Attribute.CONNAME) : "",
        channels.partners(channel));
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
        queue.consumerCount(),
        queue.delayed(),
        queue.held(),
        queue.prepared());
  }
}
