package io.postern.manager.session;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * The consumers of queues, by the names that they read through, so that a definition reaches only
 * those that it concerns. Owned by the core's thread.
 */
final class ConsumerIndex {
  private final Map<String, Set<Consumer>> byName = new HashMap<>();

  void add(Consumer consumer) {
    for (String name : consumer.names()) {
      byName.computeIfAbsent(name, unused -> new LinkedHashSet<>(2)).add(consumer);
    }
  }

  void remove(Consumer consumer) {
    for (String name : consumer.names()) {
      byName.computeIfPresent(
          name, (unused, all) -> all.remove(consumer) && all.isEmpty() ? null : all);
    }
  }

  void definitionChanged(String name) {
    byName.getOrDefault(name, Set.of()).forEach(Consumer::definitionChanged);
  }
}
