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
  private final Map<String, Set<ServerConsumer>> byName = new HashMap<>();

  void add(ServerConsumer consumer) {
    for (String name : consumer.names()) {
      byName.computeIfAbsent(name, unused -> new LinkedHashSet<>(2)).add(consumer);
    }
  }

  void remove(ServerConsumer consumer) {
    for (String name : consumer.names()) {
      byName.computeIfPresent(
          name, (unused, all) -> all.remove(consumer) && all.isEmpty() ? null : all);
    }
  }

  void definitionChanged(String name) {
    byName.getOrDefault(name, Set.of()).forEach(ServerConsumer::definitionChanged);
  }
}
