package io.postern.manager.catalog;

import static io.postern.manager.definition.Attribute.TOPICSTR;
import static io.postern.manager.definition.Attribute.WILDCARD;
import static io.postern.manager.definition.Definition.BASE_TOPIC;
import static io.postern.manager.definition.ObjectType.TOPIC;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.TopicPattern;
import io.postern.transport.Reason;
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
  private static final Definition UNCHANGED_BASE = Definition.of(TOPIC, BASE_TOPIC);

  /** By topic string, and then by name. */
  private final NavigableMap<String, Map<String, Definition>> topics = new TreeMap<>();

  private Definition base = UNCHANGED_BASE;

  /** How many objects have WILDCARD(BLOCK). */
  private int blocking;

  /** Adds an object, if it is the base or a topic with a topic string. */
  void add(Definition object) {
    if (isBase(object)) {
      base = object;
    }
    if (isInTree(object)) {
      blocking += object.get(WILDCARD) ? 0 : 1;
      topics
          .computeIfAbsent(object.get(TOPICSTR), absent -> new TreeMap<>())
          .put(object.name(), object);
    }
  }

  private static boolean isBase(Definition object) {
    return object.type() == TOPIC && object.name().equals(BASE_TOPIC);
  }

  private static boolean isInTree(Definition object) {
    return object.type() == TOPIC && !object.isBlank(TOPICSTR);
  }

  void remove(Definition object) {
    if (isBase(object)) {
      base = UNCHANGED_BASE;
    }
    if (!isInTree(object)) {
      return;
    }
    blocking -= object.get(WILDCARD) ? 0 : 1;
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

  /** Those objects, and then the base of them all. */
  public List<Definition> lineage(String topic) {
    return topics.isEmpty()
        ? List.of(base)
        : Stream.concat(objectsAbove(topic), Stream.of(base)).toList();
  }

  /** The names in a topic's {@link #lineage}. */
  public List<String> namesAbove(String topic) {
    return lineage(topic).stream().map(Definition::name).toList();
  }

  /** Refuses a new subscription to a topic whose SUB or DURSUB, own or inherited, forbids it. */
  public void checkAllows(String topic, Attribute<Boolean> attribute) {
    Definition deciding =
        objectsAbove(topic).filter(object -> !object.inherits(attribute)).findFirst().orElse(base);
    if (!deciding.get(attribute)) {
      throw Reason.SUB_INHIBITED.because(deciding.label() + " has " + deciding.show(attribute));
    }
  }

  /** How many of a topic's first levels no wildcard may stand for, because of WILDCARD(BLOCK). */
  public int literalLevels(String topic) {
    if (blocking == 0) {
      return 0;
    }
    return objectsAbove(topic)
        .filter(object -> !object.get(WILDCARD))
        .findFirst()
        .map(object -> stemOf(object.get(TOPICSTR)).length)
        .orElse(0);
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
    long fixedLevels = fixed.chars().filter(c -> c == '/').count();
    return topics.tailMap(fixed).keySet().stream()
        .takeWhile(topic -> topic.startsWith(fixed))
        .filter(topic -> leadsInto(levels, topic) && literalLevels(topic) <= fixedLevels)
        .toList();
  }

  /** An object's levels. Scripts write both 'dev' and 'dev/' for all that is below dev. */
  private static String[] stemOf(String topic) {
    return topic.replaceFirst("/\\z", "").split("/", -1);
  }

  /** Whether a pattern enters an object's part of the tree only through a wildcard. */
  private static boolean leadsInto(List<String> pattern, String topic) {
    String[] stem = stemOf(topic);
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
