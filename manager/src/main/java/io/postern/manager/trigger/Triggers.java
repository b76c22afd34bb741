package io.postern.manager.trigger;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.Queues;
import io.postern.manager.routing.Poster;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Refusal;
import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.TriggerMessage;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a trigger on each queue whose definitions ask for one. Owned by the core's thread. */
public final class Triggers {
  private static final Logger LOG = LoggerFactory.getLogger(Triggers.class);

  private final Catalog catalog;
  private final Queues queues;
  private final Poster poster;
  private final Scheduler scheduler;

  /** The queues that have TRIGGER, whether or not the objects that they name exist yet. */
  private final Map<String, Definition> wanted = new LinkedHashMap<>();

  private final Map<String, Trigger> running = new HashMap<>();
  private final Map<LocalQueue, Initiation> initiations = new HashMap<>();

  public Triggers(Catalog catalog, Queues queues, Poster poster, Scheduler scheduler) {
    this.catalog = catalog;
    this.queues = queues;
    this.poster = poster;
    this.scheduler = scheduler;
  }

  /** Looks at every queue, once recovery is over, and follows definitions from then. */
  public void begin() {
    catalog.all(ObjectType.QLOCAL).forEach(queue -> refresh(queue.name()));
    catalog.onChange(this::changed);
  }

  /** A row for each queue that has TRIGGER, whether or not it can fire. */
  public List<TriggerStatus> status() {
    return wanted.keySet().stream()
        .flatMap(name -> Stream.ofNullable(catalog.localQueue(name)))
        .map(this::status)
        .toList();
  }

  private TriggerStatus status(LocalQueue queue) {
    Trigger trigger = running.get(queue.name());
    return trigger != null
        ? trigger.status()
        : Trigger.status(queue, TriggerStatus.State.UNUSABLE, 0, 0, 0);
  }

  private void changed(Definition object) {
    initiations.keySet().removeIf(LocalQueue::isDeleted);
    if (object.type() == ObjectType.QLOCAL) {
      refresh(object.name());
    }
    List<Definition> affected =
        wanted.values().stream()
            .filter(
                queue ->
                    object.type() == ObjectType.QMGR
                        || queue.is(Attribute.INITQ, object.name())
                        || queue.is(Attribute.PROCESS, object.name()))
            .toList();
    affected.forEach(queue -> refresh(queue.name()));
  }

  private void refresh(String name) {
    LocalQueue queue = catalog.localQueue(name);
    if (queue != null && TriggerSettings.isTriggered(queue.settings().definition())) {
      wanted.put(name, queue.settings().definition());
    } else {
      wanted.remove(name);
    }
    TriggerSettings settings = queue == null ? null : TriggerSettings.of(queue, catalog);
    Trigger old = running.get(name);
    if (Objects.equals(settings, old == null ? null : old.settings())) {
      return;
    }
    if (old != null) {
      running.remove(name);
      old.stop();
    }
    if (settings != null) {
      Initiation initiation = initiations.computeIfAbsent(settings.initiationQueue(), this::watch);
      Trigger trigger = new Trigger(settings, initiation, queues.slots(), scheduler);
      running.put(name, trigger);
      trigger.start();
    }
  }

  private Initiation watch(LocalQueue queue) {
    Initiation initiation = new Initiation(queue, this::write);
    queue.watch(initiation);
    return initiation;
  }

  private boolean write(TriggerSettings settings, IntConsumer stored) {
    LocalQueue initiation = settings.initiationQueue();
    Address address = Address.queue(initiation.name());
    Descriptor descriptor =
        new Descriptor(
            poster.newMessageId(),
            BodyType.BYTES,
            false,
            initiation.settings().definition().number(Attribute.DEFPRTY),
            scheduler.nowMs(),
            0,
            0,
            address,
            null,
            null,
            null,
            TriggerMessage.MANAGER_USER,
            catalog.name(),
            0);
    TriggerMessage message = settings.message();
    try {
      poster.divert(
          Envelope.encode(descriptor, message.properties(catalog.name()), message.body()),
          address,
          stored.andThen(queues::admit));
      return true;
    } catch (Refusal refusal) {
      LOG.warn("Cannot trigger {} yet: {}", message.queue(), refusal.forLog());
      return false;
    }
  }
}
