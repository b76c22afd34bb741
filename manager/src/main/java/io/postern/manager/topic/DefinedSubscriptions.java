package io.postern.manager.topic;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.queue.MessageFilter;
import io.postern.transport.Refusal;
import io.postern.transport.memory.MemoryAccount;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The catalog's SUB objects, by the topics that they cover. Owned by the core's thread. */
public final class DefinedSubscriptions {
  private static final Logger LOG = LoggerFactory.getLogger(DefinedSubscriptions.class);

  private final Catalog catalog;
  private final MemoryAccount memory;
  private final Map<String, DefinedSubscription> byName = new HashMap<>();
  private final TopicIndex<String> names;

  public DefinedSubscriptions(Catalog catalog, MemoryBudget budget) {
    this.catalog = catalog;
    memory = budget.account(MemoryUse.STORED);
    names = new TopicIndex<>(catalog);
    catalog.all(ObjectType.SUB).forEach(this::changed);
    catalog.onChange(this::changed);
  }

  private void changed(Definition object) {
    if (object.type() != ObjectType.SUB) {
      return;
    }
    DefinedSubscription old = byName.remove(object.name());
    if (old != null) {
      names.remove(old.topic(), MessageFilter.ALL, object.name());
      memory.add(-old.heapBytes());
    }
    if (DefinedSubscription.subscribes(object)
        && catalog.find(ObjectType.SUB, object.name()) != null) {
      add(object);
    }
  }

  private void add(Definition sub) {
    try {
      DefinedSubscription made = DefinedSubscription.of(sub, catalog);
      byName.put(sub.name(), made);
      names.add(made.topic(), MessageFilter.ALL, sub.name());
      memory.add(made.heapBytes());
    } catch (Refusal topicLostInSalvage) {
      LOG.error(
          "{} takes nothing. Delete it, and define it again: {}",
          sub.label(),
          topicLostInSalvage.forLog());
    }
  }

  /** Every one, in no order. */
  public Stream<DefinedSubscription> all() {
    return byName.values().stream();
  }

  /** Those whose topic strings cover a topic, whatever their selectors. */
  public List<DefinedSubscription> covering(String topic) {
    return names.isEmpty()
        ? List.of()
        : names.covering(topic).stream()
            .map(name -> Objects.requireNonNull(byName.get(name)))
            .toList();
  }
}
