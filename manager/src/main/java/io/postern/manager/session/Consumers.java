package io.postern.manager.session;

import io.postern.manager.definition.Definition;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.MessageFilter;
import io.postern.manager.queue.Queues;
import io.postern.manager.routing.DeliveryReports;
import io.postern.manager.routing.NameResolver;
import io.postern.manager.routing.Route;
import io.postern.manager.topic.Subscription;
import io.postern.manager.topic.Subscriptions;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.Source;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Opens consumers, and indexes them by the names that they read through, so that a definition
 * reaches only those that it concerns. Owned by the core's thread.
 */
public final class Consumers {

  private final Scheduler scheduler;
  private final Queues queues;
  private final DeliveryReports reports;
  private final NameResolver resolver;
  private final Subscriptions subscriptions;
  private final AmqpRequests amqpRequests;
  private final Map<String, Set<ServerConsumer>> byName = new HashMap<>();

  public Consumers(
      Scheduler scheduler,
      Queues queues,
      DeliveryReports reports,
      NameResolver resolver,
      Subscriptions subscriptions) {

    this.scheduler = scheduler;
    this.queues = queues;
    this.reports = reports;
    this.resolver = resolver;
    this.subscriptions = subscriptions;
    amqpRequests = new AmqpRequests(queues.budget());
  }

  /** What has gone to clients from before AMQP, if this is one. A reply may use any connection. */
  @Nullable AmqpRequests amqpRequestsOf(ServerClient client) {
    return client.hello().agreedVersion() < Frame.AMQP_VERSION ? amqpRequests : null;
  }

  /** Gives a request that names only a subscription that subscription's source. */
  OpenConsumer resolve(ServerClient client, OpenConsumer open) {
    String name = open.source().subscription();
    if (!open.source().equals(Source.existing(name))) {
      return open;
    }
    Subscription existing = subscriptions.findDurable(name, client.clientIdentity());
    if (existing == null) {
      throw Reason.NO_SUBSCRIPTION.because("There is no durable subscription " + name);
    }
    client.permissions().checkSubscription(existing);
    if (existing.queue().consumerCount() > 0) {
      throw Reason.SUBSCRIPTION_IN_USE.because(
          "Subscription " + name + " has a consumer. Close that first");
    }
    return new OpenConsumer(open.session(), open.request(), open.consumer(), existing.source());
  }

  ServerConsumer open(SessionState session, OpenConsumer open) {
    ServerClient client = session.client();
    Source source = open.source();
    boolean browsing = source.mode() == Source.Mode.BROWSE;
    client.permissions().checkRead(source, client.id());
    MessageFilter filter = MessageFilter.parse(source.selector());
    Route route = resolver.forReading(source.address(), client.id(), browsing);
    LocalQueue queue = route.queue();
    if (queue == null ? browsing : !browsing && source.mode() != Source.Mode.CONSUME) {
      throw Reason.OPTION_NOT_VALID_FOR_TYPE.because(
          "Only a queue can be browsed, and only a topic subscribed to: " + source.address());
    }
    Subscription subscription = null;
    if (queue == null) {
      client.permissions().checkSubscription(subscriptions.find(source, client.clientIdentity()));
      subscription = subscriptions.open(source.at(route.target()), client.clientIdentity());
      queue = subscription.queue();
      filter = MessageFilter.ALL;
    }
    ServerConsumer.Target target = new ServerConsumer.Target(queue, filter, subscription);
    ServerConsumer consumer =
        new ServerConsumer(scheduler, queues, reports, subscriptions, session, open, target);
    queue.attach(consumer);
    for (String name : consumer.names()) {
      byName.computeIfAbsent(name, unused -> new LinkedHashSet<>(2)).add(consumer);
    }
    return consumer;
  }

  void remove(ServerConsumer consumer) {
    for (String name : consumer.names()) {
      byName.computeIfPresent(
          name, (unused, all) -> all.remove(consumer) && all.isEmpty() ? null : all);
    }
  }

  public void definitionChanged(Definition changed) {
    byName
        .getOrDefault(changed.name(), Set.of())
        .forEach(consumer -> consumer.recheckInhibition(resolver));
  }
}
