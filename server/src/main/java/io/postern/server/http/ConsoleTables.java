package io.postern.server.http;

import static java.util.Comparator.comparing;

import io.postern.manager.internal.ManagerInternals;
import io.postern.manager.queue.Handle;
import io.postern.manager.session.ConnectionStatus;
import io.postern.manager.status.BranchStatus;
import io.postern.manager.status.DefinedSubscriptionStatus;
import io.postern.manager.status.Status;
import io.postern.manager.status.Status.SubscriptionStatus;
import io.postern.manager.trace.Actor;
import io.postern.manager.trace.TraceEvent;
import io.postern.manager.trace.TraceQuery;
import io.postern.manager.trigger.TriggerStatus;
import io.postern.server.http.StatusSampler.StatusSample;
import io.postern.transport.message.MessageId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The pages of the console's tables, as values for JSON. Any thread may call it. */
final class ConsoleTables {
  private static final Listing<QueueRow> QUEUES =
      new Listing<QueueRow>(row -> row.queue().name(), QueueRow.BACKLOGS_FIRST)
          .column("name", row -> row.queue().name())
          .column("depth", row -> row.queue().depth())
          .column("held", row -> row.queue().held())
          .column("in", QueueRow::putRate)
          .column("out", QueueRow::removalRate)
          .column("oldest", row -> row.queue().oldestAgeMs())
          .column("senders", row -> row.queue().senders())
          .column("consumers", row -> row.queue().consumers());

  private static final Listing<ChannelRow> CHANNELS =
      new Listing<ChannelRow>(
              row -> words(row.channel().name(), row.channel().partner(), row.address()),
              comparing(row -> words(row.channel().name(), row.channel().partner())))
          .column("name", row -> row.channel().name())
          .column("type", row -> row.channel().type())
          .column("state", row -> row.channel().state().name())
          .column("partner", row -> row.channel().partner())
          .column("depth", ChannelRow::depth)
          .column("moved", row -> row.channel().messages())
          .column("inDoubt", row -> row.channel().inDoubt());

  private static final Listing<TriggerStatus> TRIGGERS =
      new Listing<TriggerStatus>(
              row -> words(row.queue(), row.process(), row.initiationQueue()),
              comparing(TriggerStatus::queue))
          .column("queue", TriggerStatus::queue)
          .column("type", TriggerStatus::type)
          .column("process", TriggerStatus::process)
          .column("state", row -> row.state().name())
          .column("depth", TriggerStatus::depth)
          .column("fired", TriggerStatus::fired)
          .column("firedAt", TriggerStatus::firedAtMs);

  private static final Listing<ConnectionStatus> CONNECTIONS =
      new Listing<ConnectionStatus>(
              row -> words(row.application(), row.user(), row.peer(), row.clientId()),
              comparing(ConnectionStatus::application).thenComparing(ConnectionStatus::id))
          .column("application", ConnectionStatus::application)
          .column("user", ConnectionStatus::user)
          .column("peer", ConnectionStatus::peer)
          .column("protocol", ConnectionStatus::protocol)
          .column("clientId", ConnectionStatus::clientId)
          .column("sessions", ConnectionStatus::sessions)
          .column("consumers", ConnectionStatus::consumers);

  private static final Listing<SubscriptionStatus> SUBSCRIPTIONS =
      new Listing<SubscriptionStatus>(
              row -> words(row.name(), row.topic(), row.clientId()),
              comparing(SubscriptionStatus::name).thenComparing(SubscriptionStatus::clientId))
          .column("name", SubscriptionStatus::name)
          .column("topic", SubscriptionStatus::topic)
          .column("clientId", SubscriptionStatus::clientId)
          .column("durable", SubscriptionStatus::durable)
          .column("depth", SubscriptionStatus::depth)
          .column("held", SubscriptionStatus::held)
          .column("consumers", SubscriptionStatus::consumers);

  private static final Listing<DefinedSubscriptionStatus> DEFINED_SUBSCRIPTIONS =
      new Listing<DefinedSubscriptionStatus>(
              row -> words(row.name(), row.topic(), row.queue(), row.queueManager()),
              comparing(DefinedSubscriptionStatus::name))
          .column("name", DefinedSubscriptionStatus::name)
          .column("topic", DefinedSubscriptionStatus::topic)
          .column("queue", DefinedSubscriptionStatus::queue)
          .column("error", DefinedSubscriptionStatus::error);

  private static final Listing<Handle> HANDLES =
      new Listing<Handle>(
              row -> words(row.actor(), row.selector()),
              comparing(Handle::access).thenComparing(row -> row.actor().toString()))
          .column("application", row -> row.actor().application())
          .column("user", row -> row.actor().user())
          .column("address", row -> row.actor().address())
          .column("access", Handle::access)
          .column("messages", Handle::messages)
          .column("held", Handle::held);

  private static final Listing<BranchStatus> BRANCHES =
      new Listing<BranchStatus>(
              row -> words(row.id(), row.owner(), row.queues(), row.messageIds()),
              comparing(BranchStatus::preparedAtMs))
          .column("state", BranchStatus::state)
          .column("preparedAt", BranchStatus::preparedAtMs)
          .column("application", row -> row.owner().application())
          .column("puts", BranchStatus::puts)
          .column("gets", BranchStatus::gets);

  /** Events keep the order in which they are given, which their times are too coarse to show. */
  private static final Listing<TraceEvent> EVENTS =
      new Listing<TraceEvent>(
              row ->
                  words(row.kind(), row.queue(), row.messageId(), row.correlationId(), row.actor()),
              Comparator.comparingInt(unused -> 0))
          .column("at", TraceEvent::atMs)
          .column("kind", row -> row.kind().name())
          .column("queue", TraceEvent::queue)
          .column("message", TraceEvent::messageId);

  private final ManagerInternals manager;
  private final StatusSampler sampler;

  ConsoleTables(ManagerInternals manager, StatusSampler sampler) {
    this.manager = manager;
    this.sampler = sampler;
  }

  private static String words(Object... values) {
    return Stream.of(values).map(String::valueOf).collect(Collectors.joining(" "));
  }

  Object queues(Fields query) {
    Status status = manager.status();
    StatusSample sample = sampler.latest();
    return QUEUES.page(
        status.queues().stream()
            .map(queue -> QueueRow.of(queue, sample.of(queue), status.deadLetterQueue()))
            .toList(),
        query);
  }

  Object channels(Fields query) {
    return CHANNELS.page(ChannelRow.of(manager.status()), query);
  }

  Object triggers(Fields query) {
    return TRIGGERS.page(manager.status().triggers(), query);
  }

  Object connections(Fields query) {
    return CONNECTIONS.page(manager.status().connections(), query);
  }

  Object subscriptions(Fields query) {
    return SUBSCRIPTIONS.page(manager.status().subscriptions(), query);
  }

  Object definedSubscriptions(Fields query) {
    return DEFINED_SUBSCRIPTIONS.page(manager.status().definedSubscriptions(), query);
  }

  /** A subscription's name may end in an asterisk, and may be that of other clients' too. */
  Object handles(Fields query) {
    String name = query.text("name");
    String clientId = query.text("clientId");
    Stream<Handle> handles = manager.handles(name).stream().filter(one -> one.queue().equals(name));
    if (!clientId.isEmpty()) {
      Set<String> connections =
          manager.status().connections().stream()
              .filter(one -> one.clientId().equals(clientId))
              .map(one -> Actor.idOf(one.id()))
              .collect(Collectors.toSet());
      handles = handles.filter(one -> connections.contains(one.actor().connection()));
    }
    return HANDLES.page(handles.toList(), query);
  }

  Object branches(Fields query) {
    return BRANCHES.page(manager.status().branches(), query);
  }

  Object trace(Fields query) {
    return EVENTS.page(events(query.text("id")), query);
  }

  /** With no id, the latest first. A reply often has its request's id as its correlation id. */
  private List<TraceEvent> events(String id) {
    List<TraceEvent> events = new ArrayList<>(manager.trace(new TraceQuery("", "", id)));
    if (id.isEmpty()) {
      Collections.reverse(events);
    } else if (MessageId.parse(id.toUpperCase(Locale.ROOT)) != null) {
      events.addAll(0, manager.trace(new TraceQuery("", id, "")));
      return events.stream().distinct().sorted(comparing(TraceEvent::atMs)).toList();
    }
    return events;
  }
}
