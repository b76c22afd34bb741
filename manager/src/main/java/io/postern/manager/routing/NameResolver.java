package io.postern.manager.routing;

import static io.postern.manager.definition.ObjectType.QALIAS;
import static io.postern.manager.definition.ObjectType.QLOCAL;
import static io.postern.manager.definition.ObjectType.QREMOTE;
import static io.postern.manager.definition.ObjectType.TOPIC;

import io.postern.manager.catalog.Aliases;
import io.postern.manager.catalog.Catalog;
import io.postern.manager.catalog.TemporaryCatalog;
import io.postern.manager.catalog.TemporaryCatalog.Temporary;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.definition.TopicPattern;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.Queues;
import io.postern.manager.topic.DefinedSubscription;
import io.postern.manager.topic.DefinedSubscriptions;
import io.postern.manager.topic.Subscriptions;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.message.Address;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Follows a name through aliases and remote definitions: the queue manager's name first, and then
 * the queue's.
 *
 * <p>Owned by the core's thread.
 */
public final class NameResolver {

  private final Catalog catalog;
  private final TemporaryCatalog temporaries;
  private final Subscriptions subscriptions;
  private final CopyResolver copies;

  public NameResolver(
      Catalog catalog,
      TemporaryCatalog temporaries,
      Subscriptions subscriptions,
      DefinedSubscriptions defined) {
    this.catalog = catalog;
    this.temporaries = temporaries;
    this.subscriptions = subscriptions;
    copies = new CopyResolver(defined, this::withoutCopies);
  }

  /** Changes whenever any route may have changed. */
  public long version() {
    return catalog.version() + temporaries.version();
  }

  /** The route for a message that a channel brought or the queue manager made. */
  public Route forForwarding(Address address) {
    return copies.withCopies(withoutCopies(address));
  }

  public DefinedSubscriptions subscriptions() {
    return copies.subscriptions();
  }

  /** Where a SUB sends its copies. */
  public CopyRoute forCopiesOf(DefinedSubscription subscription) {
    return copies.subscribed(subscription, false);
  }

  private Route withoutCopies(Address address) {
    return checkSendable(follow(address, new ArrayList<>()));
  }

  /** The route for a client's message, which may create the queue. */
  public Route forSending(Address address) {
    defineOnFirstUse(address);
    return forForwarding(address);
  }

  private static Route checkSendable(Route route) {
    LocalQueue queue = route.queue();
    if (queue == null && TopicPattern.parse(route.target().name()).hasWildcard()) {
      throw Reason.TOPIC_STRING_ERROR.because(
          "Topic " + route.target().name() + " has a wildcard, which only subscribers may use");
    }
    if (queue != null && queue.settings().isTransmissionQueue() && !route.isRemote()) {
      throw Reason.XMIT_Q_USAGE_ERROR.because(
          queue.name() + " is a transmission queue. Send to a remote queue or to queue://QM/NAME");
    }
    return route;
  }

  /** The local queue or topic that a client reads under a name. It may create the queue. */
  public Route forReading(Address address, UUID client, boolean browsing) {
    defineOnFirstUse(address);
    List<Definition> path = new ArrayList<>();
    Route route = followHere(address, path);
    Temporary temporary = temporaries.find(route.target().name());
    if (temporary != null && !browsing && !temporary.owner().equals(client)) {
      throw Reason.OPTION_NOT_VALID_FOR_TYPE.because(
          "Only the connection that made " + address.name() + " can consume from it");
    }
    Refusal inhibited = inhibition(path, Attribute.GET, Attribute.SUB);
    if (inhibited != null) {
      throw inhibited;
    }
    return route;
  }

  /** The local queue that an operator means by a name, whether or not its gets are disabled. */
  public LocalQueue localQueue(String name) {
    LocalQueue queue = followHere(Address.queue(name), new ArrayList<>()).queue();
    if (queue == null) {
      throw Reason.OPTION_NOT_VALID_FOR_TYPE.because(
          name + " stands for a topic, and holds no messages. Name a queue or a subscription");
    }
    return queue;
  }

  private Route followHere(Address address, List<Definition> path) {
    Route route = follow(address, path);
    if (route.isRemote() || path.stream().anyMatch(step -> step.type() == QREMOTE)) {
      throw Reason.OPTION_NOT_VALID_FOR_TYPE.because(
          address + " is remote. Connect to its queue manager to read it");
    }
    return route;
  }

  /** Why a consumer that opened a queue under a name may not get from it now, if it may not. */
  public @Nullable Refusal readInhibition(Address opened, LocalQueue queue) {
    Definition own = queue.settings().definition();
    Definition named = opened.isTopic() ? null : catalog.findExactly(QALIAS, opened.name());
    return inhibition(
        named != null ? List.of(named, own) : List.of(own), Attribute.GET, Attribute.SUB);
  }

  /** A reply-to address after any reply-to alias of its name, for a request on this route. */
  Address replyTo(Address address, Route request) {
    Definition alias =
        address.kind() == Address.AddressKind.QUEUE && address.manager().isEmpty()
            ? catalog.findExactly(QREMOTE, address.name())
            : null;
    if (alias == null) {
      return address;
    }
    String name = alias.isBlank(Attribute.RNAME) ? address.name() : alias.get(Attribute.RNAME);
    Address aliased = Address.queue(name).at(alias.get(Attribute.RQMNAME));
    // The new name loses the XMITQ, which may be the only way for a reply that starts here.
    boolean needsOwnName =
        !request.isRemote() && !alias.isBlank(Attribute.XMITQ) && !leadsSomewhere(aliased);
    return needsOwnName ? address : aliased;
  }

  private boolean leadsSomewhere(Address address) {
    try {
      withoutCopies(address);
      return true;
    } catch (Refusal nowhere) {
      return false;
    }
  }

  private void defineOnFirstUse(Address address) {
    if (address.kind() == Address.AddressKind.TOPIC && catalog.isHere(address.manager())) {
      checkTopicName(address.name());
    } else if (catalog.createsOnFirstUse(address)) {
      ForeignNames.checkQueue(address.name());
      try {
        String name = QLOCAL.checkName(address.name());
        catalog.checkRoomFor(Queues.QUEUE_BYTES, true, "queue " + name);
        catalog.define(catalog.queueLike(Catalog.DEFAULT_LOCAL_QUEUE, name));
      } catch (IllegalArgumentException badName) {
        throw Reason.OBJECT_NAME_ERROR.because("Cannot create a queue: " + badName.getMessage());
      }
    }
  }

  /** Refuses another broker's spelling, unless an object or a subscription has that very topic. */
  private void checkTopicName(String topic) {
    String advice = ForeignNames.adviceOnTopic(topic);
    if (advice != null
        && catalog.topics().objectsAbove(topic).findAny().isEmpty()
        && !subscriptions.hasDurableOn(topic)
        && catalog.all(ObjectType.SUB).stream()
            .noneMatch(sub -> sub.get(Attribute.TOPICSTR).equals(topic))) {
      throw Reason.TOPIC_STRING_ERROR.because(
          "Cannot use topic %s: %s. If the name is meant as it stands, DEFINE TOPIC with it as TOPICSTR"
              .formatted(topic, advice));
    }
  }

  private Route follow(Address address, List<Definition> path) {
    String manager = Aliases.followManager(catalog, address.manager(), path);
    boolean remote = !catalog.isHere(manager);
    if (remote && Aliases.isComplete(path)) {
      return viaTransmission(
          address.at(manager), path.get(path.size() - 1).get(Attribute.XMITQ), path);
    }
    if (path.size() > Aliases.MAX_PATH) {
      throw Reason.ALIAS_BASE_TYPE_ERROR.because(
          "The definitions that start at " + path.get(0).name() + " lead in a circle");
    }
    if (remote) {
      return viaTransmission(address.at(manager), "", path);
    }
    Temporary temporary = temporaries.find(address.name());
    if (temporary != null) {
      return route(address.at(""), temporary.queue(), path);
    }
    if (address.isTopic() && !address.isTemporary()) {
      return toTopic(address.name(), path);
    }
    return toQueue(address.name(), path);
  }

  private Route toQueue(String name, List<Definition> path) {
    Definition queue = catalog.find(QLOCAL, name);
    if (queue == null) {
      throw unknown(name);
    }
    if (queue.type() == QLOCAL) {
      return route(Address.queue(name), catalog.localQueue(name), path);
    }
    if (queue.type() == QALIAS) {
      return viaAlias(queue, path);
    }
    if (queue.type() == QREMOTE && !queue.isBlank(Attribute.RNAME)) {
      path.add(queue);
      return follow(
          Address.queue(queue.get(Attribute.RNAME)).at(queue.get(Attribute.RQMNAME)), path);
    }
    throw Reason.OPTION_NOT_VALID_FOR_TYPE.because(
        name + " is a model queue or a queue manager alias, and holds no messages");
  }

  private Refusal unknown(String name) {
    return Reason.UNKNOWN_OBJECT_NAME.because(
        Address.isTemporaryName(name)
            ? "Temporary destination " + name + " has been deleted, or its connection has closed"
            : "Queue %s is not defined on %s. Define it with DEFINE QLOCAL('%1$s')"
                .formatted(name, catalog.name()));
  }

  private Route viaAlias(Definition alias, List<Definition> path) {
    path.add(alias);
    String name = alias.get(Attribute.TARGET);
    Definition base = Aliases.target(catalog, alias);
    if (base == null) {
      throw Reason.UNKNOWN_ALIAS_BASE_Q.because(
          "Alias " + alias.name() + " stands for " + name + ", which is not defined");
    }
    return switch (base.type()) {
      case TOPIC -> toTopic(base.get(Attribute.TOPICSTR), path);
      case QLOCAL, QREMOTE -> toQueue(name, path);
      default ->
          throw Reason.ALIAS_BASE_TYPE_ERROR.because(
              "Alias %s stands for %s, which is a %s".formatted(alias.name(), name, base.type()));
    };
  }

  /** The named transmission queue, or else the one named like the target, or else the default. */
  private Route viaTransmission(Address target, String named, List<Definition> path) {
    Definition namesake = catalog.find(QLOCAL, target.manager());
    boolean byDefault = named.isEmpty() && (namesake == null || namesake.type() == QREMOTE);
    String name =
        byDefault
            ? catalog.manager().get(Attribute.DEFXMITQ)
            : named.isEmpty() ? target.manager() : named;
    if (name.isEmpty()) {
      throw Reason.UNKNOWN_REMOTE_Q_MGR.because(
          "%s has no way to queue manager %s. Define a transmission queue of that name, or a DEFXMITQ"
              .formatted(catalog.name(), target.manager()));
    }
    String subject = "Transmission queue " + name + ", for queue manager " + target.manager();
    LocalQueue queue = catalog.localQueue(name);
    if (catalog.find(QLOCAL, name) == null) {
      throw (byDefault ? Reason.UNKNOWN_DEF_XMIT_Q : Reason.UNKNOWN_XMIT_Q)
          .because(subject + ", is not defined");
    }
    if (queue == null) {
      throw (byDefault ? Reason.DEF_XMIT_Q_TYPE_ERROR : Reason.XMIT_Q_TYPE_ERROR)
          .because(subject + ", is not a local queue");
    }
    if (!queue.settings().isTransmissionQueue()) {
      throw (byDefault ? Reason.DEF_XMIT_Q_USAGE_ERROR : Reason.XMIT_Q_USAGE_ERROR)
          .because(subject + ", needs USAGE(XMITQ)");
    }
    return route(target, queue, path);
  }

  /** A topic needs no definition, but obeys those at or above it. */
  private Route toTopic(String topic, List<Definition> path) {
    TopicPattern.parse(topic);
    path.addAll(catalog.topics().lineage(topic));
    return route(Address.topic(topic), null, path);
  }

  private Route route(Address target, @Nullable LocalQueue queue, List<Definition> path) {
    int maxLength = catalog.manager().get(Attribute.MAXMSGL);
    if (queue != null) {
      path.add(queue.settings().definition());
      maxLength = Math.min(maxLength, queue.settings().maxLength());
    }
    return new Route(
        target,
        queue,
        maxLength,
        inhibition(path, Attribute.PUT, Attribute.PUB),
        first(path, Attribute.DEFPSIST),
        first(path, Attribute.DEFPRTY),
        maxLifeMs(path),
        List.of());
  }

  /** The value of the first definition that does not inherit it. */
  static <T> T first(List<Definition> path, Attribute<T> attribute) {
    for (Definition step : path) {
      if (!step.inherits(attribute)) {
        return step.get(attribute);
      }
    }
    return attribute.defaultValue();
  }

  /** Every queue on the way counts, and the nearest topic that has a value of its own. */
  private static long maxLifeMs(List<Definition> path) {
    long leastMs = 0;
    for (Definition step : path) {
      long capMs = step.get(Attribute.CAPEXPRY) * 100L;
      if (capMs > 0 && (leastMs == 0 || capMs < leastMs)) {
        leastMs = capMs;
      }
      if (step.type() == TOPIC && !step.inherits(Attribute.CAPEXPRY)) {
        break;
      }
    }
    return leastMs;
  }

  private static @Nullable Refusal inhibition(
      List<Definition> path, Attribute<Boolean> ofQueues, Attribute<Boolean> ofTopics) {
    for (Definition step : path) {
      Attribute<Boolean> attribute = step.type() == TOPIC ? ofTopics : ofQueues;
      if (!step.get(attribute)) {
        Reason reason =
            attribute == Attribute.GET
                ? Reason.GET_INHIBITED
                : attribute == Attribute.SUB ? Reason.SUB_INHIBITED : Reason.PUT_INHIBITED;
        return reason.because(step.label() + " has " + step.show(attribute));
      }
      if (step.type() == TOPIC && !step.inherits(attribute)) {
        break;
      }
    }
    return null;
  }
}
