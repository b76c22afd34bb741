package io.postern.manager.catalog;

import static io.postern.manager.definition.Attribute.TOPICSTR;

import io.postern.manager.definition.Definition;
import io.postern.manager.definition.TopicPattern;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The topic objects, from which a topic string gets its attributes and its authority. Owned by the
 * core's thread.
 */
public final class TopicTree {
  private static final String BASE = "SYSTEM.BASE.TOPIC";

  /** By topic string, and then by name. */
  private final NavigableMap<String, Map<String, Definition>> topics = new TreeMap<>();

  /** Adds an object, if it is a topic with a topic string. */
  void add(Definition object) {
    if (!object.isBlank(TOPICSTR)) {
      topics
          .computeIfAbsent(object.get(TOPICSTR), absent -> new TreeMap<>())
          .put(object.name(), object);
    }
  }

  void remove(Definition object) {
    topics.computeIfPresent(
        object.get(TOPICSTR),
        (same, named) -> named.remove(object.name()) != null && named.isEmpty() ? null : named);
  }

  /** The objects at or above a topic, nearest first. */
  public Stream<Definition> objectsAbove(String topic) {
    List<Definition> found = new ArrayList<>();
    String path = topic + "/";
    for (int slash = topic.length(); slash >= 0; slash = path.lastIndexOf('/', slash - 1)) {
      found.addAll(topics.getOrDefault(path.substring(0, slash + 1), Map.of()).values());
      if (slash > 0 && path.charAt(slash - 1) != '/') {
        found.addAll(topics.getOrDefault(path.substring(0, slash), Map.of()).values());
      }
    }
    return found.stream();
  }

  /** Their names, and then that of the base of them all. */
  public List<String> namesAbove(String topic) {
    return Stream.concat(objectsAbove(topic).map(Definition::name), Stream.of(BASE)).toList();
  }

  /** The topic strings of the objects at or below which a wildcard can match something. */
  public List<String> reachedBy(String pattern) {
    TopicPattern parsed = TopicPattern.parse(pattern);
    if (!parsed.hasWildcard()) {
      return List.of();
    }
    List<String> levels = parsed.levels();
    String fixed =
        levels.stream()
            .takeWhile(level -> !level.equals(TopicPattern.ONE) && !level.equals(TopicPattern.MANY))
            .map(level -> level + "/")
            .collect(Collectors.joining());
    return topics.tailMap(fixed).keySet().stream()
        .takeWhile(topic -> topic.startsWith(fixed))
        .filter(topic -> leadsInto(levels, topic))
        .toList();
  }

  /** Whether a pattern enters an object's part of the tree only through a wildcard. */
  private static boolean leadsInto(List<String> pattern, String topic) {
    // Scripts write both 'dev' and 'dev/' for all that is below dev.
    String[] stem = topic.replaceFirst("/\\z", "").split("/", -1);
    boolean wild = false;
    for (int i = 0; i < stem.length; i++) {
      if (i == pattern.size()) {
        return false;
      }
      String level = pattern.get(i);
      if (level.equals(TopicPattern.MANY)) {
        return true;
      }
      wild |= level.equals(TopicPattern.ONE);
      if (!level.equals(TopicPattern.ONE) && !level.equals(stem[i])) {
        return false;
      }
    }
    return wild;
  }
}
