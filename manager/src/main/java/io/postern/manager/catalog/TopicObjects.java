package io.postern.manager.catalog;

import static io.postern.manager.definition.Attribute.TOPICSTR;

import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The defined topics, by their topic strings. Owned by the core's thread. */
public final class TopicObjects {
  /** By topic string, and then by name. */
  private final NavigableMap<String, Map<String, Definition>> topics = new TreeMap<>();

  /** Adds an object, if it is a topic with a topic string. */
  void add(Definition object) {
    if (object.type() == ObjectType.TOPIC && !object.isBlank(TOPICSTR)) {
      topics
          .computeIfAbsent(object.get(TOPICSTR), absent -> new TreeMap<>())
          .put(object.name(), object);
    }
  }

  void remove(Definition object) {
    if (object.type() == ObjectType.TOPIC) {
      topics.computeIfPresent(
          object.get(TOPICSTR),
          (same, named) -> named.remove(object.name()) != null && named.isEmpty() ? null : named);
    }
  }

  /** Those with exactly this topic string. */
  public Collection<Definition> at(String topic) {
    return topics.getOrDefault(topic, Map.of()).values();
  }

  /** Those whose topic strings start with a text. */
  public List<Definition> startingWith(String prefix) {
    List<Definition> found = new ArrayList<>();
    for (var entry : topics.tailMap(prefix).entrySet()) {
      if (!entry.getKey().startsWith(prefix)) {
        break;
      }
      found.addAll(entry.getValue().values());
    }
    return found;
  }
}
