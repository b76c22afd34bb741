package io.postern.manager.topic;

import static io.postern.manager.definition.TopicPattern.MANY;
import static io.postern.manager.definition.TopicPattern.ONE;

import io.postern.manager.definition.TopicPattern;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A map from topic patterns, with a node for each level. A search follows only the branches that
 * match so far, so the patterns that do not match cost it nothing.
 *
 * <p>Owned by the core's thread.
 */
final class WildcardTrie<V> {
  /** The heap of one level of one pattern. */
  static final int NODE_BYTES = 200;

  private final Node<V> root = new Node<>(null, "");

  private static final class Node<V> {
    final @Nullable Node<V> parent;
    final String level;
    final Map<String, Node<V>> children = new HashMap<>(2);
    @Nullable V value;

    Node(@Nullable Node<V> parent, String level) {
      this.parent = parent;
      this.level = level;
    }
  }

  boolean isEmpty() {
    return root.children.isEmpty();
  }

  V computeIfAbsent(TopicPattern pattern, Supplier<V> maker) {
    Node<V> node = nodeFor(pattern);
    if (node.value == null) {
      node.value = maker.get();
    }
    return node.value;
  }

  void remove(TopicPattern pattern) {
    Node<V> node = nodeFor(pattern);
    node.value = null;
    while (node.parent != null && node.value == null && node.children.isEmpty()) {
      node.parent.children.remove(node.level);
      node = node.parent;
    }
  }

  private Node<V> nodeFor(TopicPattern pattern) {
    Node<V> node = root;
    for (String level : pattern.levels()) {
      Node<V> parent = node;
      node = parent.children.computeIfAbsent(level, absent -> new Node<>(parent, level));
    }
    return node;
  }

  /**
   * The values of the patterns that match a topic, each once.
   *
   * @param literalLevels how many of its first levels a pattern must spell out
   */
  List<V> matching(TopicPattern topic, int literalLevels) {
    List<String> levels = topic.levels();
    Node<V> start = root;
    for (int i = 0; i < literalLevels && start != null; i++) {
      start = start.children.get(levels.get(i));
    }
    Set<Node<V>> reached = new LinkedHashSet<>();
    enter(start, reached);
    for (String level : levels.subList(literalLevels, levels.size())) {
      Set<Node<V>> next = new LinkedHashSet<>();
      for (Node<V> node : reached) {
        enter(node.children.get(level), next);
        enter(node.children.get(ONE), next);
        if (node.level.equals(MANY)) {
          enter(node, next);
        }
      }
      reached = next;
    }
    List<V> values = new ArrayList<>();
    for (Node<V> node : reached) {
      if (node.value != null) {
        values.add(node.value);
      }
    }
    return values;
  }

  /** A {@code #} may stand for no level, so reaching a node reaches its {@code #} too. */
  private static <V> void enter(@Nullable Node<V> first, Set<Node<V>> reached) {
    Node<V> node = first;
    while (node != null && reached.add(node)) {
      node = node.children.get(MANY);
    }
  }
}
