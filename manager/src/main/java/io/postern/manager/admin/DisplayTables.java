package io.postern.manager.admin;

import io.postern.manager.admin.Table.Layout;
import io.postern.manager.catalog.Catalog;
import io.postern.manager.channel.Channels;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.session.ConnectionStatus;
import io.postern.manager.session.ServerConnections;
import io.postern.manager.status.StatusCollector;
import io.postern.manager.topic.Subscriptions;
import io.postern.manager.trace.Actor;
import io.postern.transport.Reason;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that DISPLAY can show, without secrets. Each method takes a name, which may end in the
 * wildcard {@code *}. Owned by the core's thread.
 */
public final class DisplayTables {
  /** The manifest of the transport's jar has it. Classes that are in no jar have none. */
  private static final String VERSION =
      Objects.requireNonNullElse(Reason.class.getPackage().getImplementationVersion(), "UNKNOWN");

  private final Catalog catalog;
  private final Subscriptions subscriptions;
  private final Channels channels;
  private final ServerConnections connections;

  public DisplayTables(
      Catalog catalog,
      Subscriptions subscriptions,
      Channels channels,
      ServerConnections connections) {
    this.catalog = catalog;
    this.subscriptions = subscriptions;
    this.channels = channels;
    this.connections = connections;
  }

  /** The queues of all four types. */
  Table queues(String name) {
    return objects(Arrays.stream(ObjectType.values()).filter(ObjectType::isQueue).toList(), name);
  }

  Table objects(ObjectType type, String name) {
    return objects(List.of(type), name);
  }

  private Table objects(List<ObjectType> types, String name) {
    ObjectType first = types.get(0);
    String key = first == ObjectType.QMGR ? "QMNAME" : first.isQueue() ? "QUEUE" : first.name();
    Layout<Definition> layout = new Layout<>(key, Definition::name);
    if (first.isQueue()) {
      layout.with("TYPE", Definition::type);
    } else if (first == ObjectType.CHANNEL) {
      layout.with("CHLTYPE", channel -> channel.text(Attribute.CHLTYPE));
    }
    if (types.contains(ObjectType.QLOCAL)) {
      layout.with("CURDEPTH", queue -> ofLocalQueue(queue, LocalQueue::depth));
      layout.with("IPPROCS", queue -> ofLocalQueue(queue, LocalQueue::consumerCount));
      layout.with("OPPROCS", queue -> ofLocalQueue(queue, LocalQueue::senderCount));
    }
    if (first == ObjectType.QMGR) {
      layout.with("VERSION", manager -> VERSION);
    }
    if (first == ObjectType.SUB) {
      layout.with("DURABLE", sub -> "YES");
    }
    for (Attribute<?> attribute : Attribute.all()) {
      if (!attribute.isSecret() && types.stream().anyMatch(attribute::belongsTo)) {
        layout.with(attribute.name(), object -> value(object, attribute));
      }
    }
    return layout.of(types.stream().flatMap(type -> candidates(type, name)), name);
  }

  private Stream<Definition> candidates(ObjectType type, String name) {
    return name.endsWith("*")
        ? catalog.all(type).stream()
        : Stream.ofNullable(DefaultObjects.find(catalog, type, name));
  }

  private @Nullable Integer ofLocalQueue(Definition object, Function<LocalQueue, Integer> count) {
    LocalQueue queue = catalog.localQueue(object.name());
    return queue == null ? null : count.apply(queue);
  }

  private @Nullable String value(Definition object, Attribute<?> attribute) {
    if (attribute == Attribute.AUTODEFQ) {
      // Until it is set, it depends on how the queue manager started.
      return object.with(Attribute.AUTODEFQ, catalog.definesOnFirstUse()).text(attribute);
    }
    return object.has(attribute) ? object.text(attribute) : null;
  }

  /** A row for each instance of a channel, or one for a channel that has none. */
  Table channelStatus(String name) {
    return StatusTables.CHANNELS.of(
        candidates(ObjectType.CHANNEL, name).flatMap(channel -> channels.status(channel).stream()),
        name);
  }

  Table connections(String id) {
    return StatusTables.CONNECTIONS.of(connections.status().stream(), id.toUpperCase(Locale.ROOT));
  }

  /** Those that programs have made, and then those of DEFINE SUB. */
  Table subscriptions(String name) {
    return StatusTables.SUBSCRIPTIONS
        .of(subscriptions.all().stream().map(StatusCollector::describe), name)
        .plus(objects(ObjectType.SUB, name));
  }

  static String id(ConnectionStatus connection) {
    return Actor.idOf(connection.id());
  }
}
