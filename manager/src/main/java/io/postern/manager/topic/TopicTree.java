package io.postern.manager.topic;

import static io.postern.manager.definition.Attribute.TOPICSTR;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.catalog.TopicObjects;
import io.postern.manager.definition.Definition;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the topic objects from which a topic string gets its attributes and its authority. */
public final class TopicTree {
  private static final String BASE = "SYSTEM.BASE.TOPIC";

  private final TopicObjects topics;

  public TopicTree(Catalog catalog) {
    topics = catalog.topics();
  }

  /** The objects at or above a topic, nearest first. */
  public Stream<Definition> objectsAbove(String topic) {
    List<Definition> found = new ArrayList<>();
    String path = topic + "/";
    for (int slash = topic.length(); slash >= 0; slash = path.lastIndexOf('/', slash - 1)) {
      found.addAll(topics.at(path.substring(0, slash + 1)));
      if (slash > 0 && path.charAt(slash - 1) != '/') {
        found.addAll(topics.at(path.substring(0, slash)));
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
    return topics.startingWith(fixed).stream()
        .filter(defined -> leadsInto(levels, stem(defined).split("/", -1)))
        .map(defined -> defined.get(TOPICSTR))
        .toList();
  }

  /** Whether a pattern enters an object's part of the tree only through a wildcard. */
  private static boolean leadsInto(List<String> pattern, String[] stem) {
    boolean wild = false;
    for (int i = 0; i < stem.length - 1; i++) {
      if (i == pattern.size()) {
        return false;
      }
      String level = pattern.get(i);
      if (level.equals("#")) {
        return true;
      }
      wild |= level.equals("+");
      if (!level.equals("+") && !level.equals(stem[i])) {
        return false;
      }
    }
    return wild;
  }

  /** Scripts write both 'dev' and 'dev/' for all that is below dev. */
  private static String stem(Definition topic) {
    String text = topic.get(TOPICSTR);
    return text.endsWith("/") ? text : text + "/";
  }
}
