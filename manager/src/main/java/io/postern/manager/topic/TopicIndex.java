package io.postern.manager.topic;

import io.postern.transport.message.Address;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the subscriptions whose topic strings cover a topic. Owned by the core's thread. */
final class TopicIndex {
  private static final int MAX_REMEMBERED = 10_000;

  private final Map<String, Set<Subscription>> exact = new HashMap<>();
  private final Map<Subscription, TopicPattern> wild = new LinkedHashMap<>();
  private final Map<String, List<Subscription>> remembered = new HashMap<>();

  void add(Subscription subscription) {
    String topic = subscription.source().address().name();
    TopicPattern pattern = TopicPattern.parse(topic);
    if (pattern.hasWildcard()) {
      wild.put(subscription, pattern);
      remembered.clear();
    } else {
      exact.computeIfAbsent(topic, unused -> new LinkedHashSet<>()).add(subscription);
      remembered.remove(topic);
    }
  }

  void remove(Subscription subscription) {
    String topic = subscription.source().address().name();
    if (wild.remove(subscription) != null) {
      remembered.clear();
    } else {
      exact.computeIfPresent(
          topic, (unused, same) -> same.remove(subscription) && same.isEmpty() ? null : same);
      remembered.remove(topic);
    }
  }

  List<Subscription> covering(String topic) {
    if (remembered.size() >= MAX_REMEMBERED) {
      remembered.clear();
    }
    return remembered.computeIfAbsent(topic, this::search);
  }

  /** No wildcard covers a temporary topic, which is private to its connection. */
  private List<Subscription> search(String topic) {
    List<Subscription> found = new ArrayList<>(exact.getOrDefault(topic, Set.of()));
    if (!Address.isTemporaryName(topic)) {
      TopicPattern levels = TopicPattern.parse(topic);
      wild.forEach(
          (subscription, pattern) -> {
            if (pattern.matches(levels)) {
              found.add(subscription);
            }
          });
    }
    return found;
  }

  Collection<Subscription> all() {
    List<Subscription> all = new ArrayList<>(wild.keySet());
    exact.values().forEach(all::addAll);
    return all;
  }
}
