package io.postern.manager.trigger;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.queue.LocalQueue;
import io.postern.manager.queue.Queues;
import io.postern.manager.routing.Router;
import io.postern.manager.trigger.QueueTrigger.Finding;
import io.postern.manager.trigger.TriggerStatus.TriggerState;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Refusal;
import io.postern.transport.message.Address;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a trigger on each queue whose definitions ask for one. Owned by the core's thread. */
public final class Triggers {
  private static final Logger LOG = LoggerFactory.getLogger(Triggers.class);

  private final Catalog catalog;
  private final Queues queues;
  private final Router router;
  private final Scheduler scheduler;

  /** The queues that have TRIGGER, whether or not the objects that they name exist yet. */
  private final Map<String, Definition> wanted = new LinkedHashMap<>();

  /** Those queues, by each name that their INITQ or PROCESS gives. */
  private final Map<String, Set<String>> dependants = new HashMap<>();

  private final Map<String, QueueTrigger> running = new HashMap<>();
  private final Map<String, InitiationQueue> initiations = new HashMap<>();

  public Triggers(Catalog catalog, Queues queues, Router router, Scheduler scheduler) {
    this.catalog = catalog;
    this.queues = queues;
    this.router = router;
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
    QueueTrigger trigger = running.get(queue.name());
    return trigger != null
        ? trigger.status(catalog.name())
        : QueueTrigger.status(
            queue,
            new Finding(
                TriggerState.UNUSABLE,
                Objects.toString(TriggerSettings.obstacle(queue, catalog), "")),
            0,
            0,
            0);
  }

  private void changed(Definition object) {
    if (object.type() == ObjectType.QLOCAL) {
      initiations.computeIfPresent(object.name(), (name, old) -> old.isDeleted() ? null : old);
      refresh(object.name());
    }
    Set<String> affected =
        object.type() == ObjectType.QMGR
            ? wanted.keySet()
            : dependants.getOrDefault(object.name(), Set.of());
    List.copyOf(affected).forEach(this::refresh);
  }

  /** The names of the objects that a queue's trigger needs. */
  private static List<String> needs(Definition queue) {
    return List.of(queue.get(Attribute.INITQ), queue.get(Attribute.PROCESS));
  }

  private void want(String name, @Nullable Definition triggered) {
    Definition old = triggered == null ? wanted.remove(name) : wanted.put(name, triggered);
    if (old != null) {
      for (String needed : needs(old)) {
        dependants.computeIfPresent(
            needed, (same, names) -> names.remove(name) && names.isEmpty() ? null : names);
      }
    }
    if (triggered != null) {
      for (String needed : needs(triggered)) {
        dependants.computeIfAbsent(needed, absent -> new LinkedHashSet<>()).add(name);
      }
    }
  }

  private void refresh(String name) {
    LocalQueue queue = catalog.localQueue(name);
    Definition defined = queue == null ? null : queue.settings().definition();
    want(name, defined != null && TriggerSettings.isTriggered(defined) ? defined : null);
    TriggerSettings settings = queue == null ? null : TriggerSettings.of(queue, catalog);
    QueueTrigger old = running.get(name);
    if (Objects.equals(settings, old == null ? null : old.settings())) {
      return;
    }
    if (old != null) {
      running.remove(name);
      old.stop();
    }
    if (settings != null) {
      LocalQueue target = settings.initiationQueue();
      InitiationQueue initiation =
          initiations.computeIfAbsent(target.name(), absent -> watch(target));
      QueueTrigger trigger = new QueueTrigger(settings, initiation, scheduler);
      running.put(name, trigger);
      trigger.start();
    }
  }

  private InitiationQueue watch(LocalQueue queue) {
    InitiationQueue initiation = new InitiationQueue(queue, this::write);
    queue.watch(initiation);
    return initiation;
  }

  private boolean write(TriggerSettings settings, IntConsumer stored) {
    LocalQueue initiation = settings.initiationQueue();
    try {
      router.divert(
          settings.encode(router.newMessageId(), scheduler.nowMs(), catalog.name()),
          Address.queue(initiation.name()),
          slot -> {
            // The other slots are copies for a STREAMQ.
            if (initiation.equals(queues.of(slot))) {
              stored.accept(slot);
            }
            queues.enqueue(slot);
          });
      return true;
    } catch (Refusal refusal) {
      LOG.warn("Cannot trigger {} yet: {}", settings.queue().name(), refusal.forLog());
      return false;
    }
  }
}
