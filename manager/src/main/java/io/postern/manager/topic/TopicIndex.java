package io.postern.manager.topic;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.catalog.TopicTree;
import io.postern.manager.definition.TopicPattern;
import io.postern.manager.queue.FilterIndex;
import io.postern.manager.queue.MessageFilter;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the subscriptions whose topic strings cover a topic. Owned by the core's thread. */
final class TopicIndex<T> {
  private final TopicTree tree;
  private final Set<T> all = new LinkedHashSet<>();
  private final Map<String, FilterIndex<T>> exact = new HashMap<>();
  private final WildcardTrie<FilterIndex<T>> wild = new WildcardTrie<>();

  /** A publication asks about its topic several times, and the next is often on the same one. */
  private @Nullable String lastTopic;

  private List<FilterIndex<T>> lastFound = List.of();

  TopicIndex(Catalog catalog) {
    tree = catalog.topics();
    catalog.onChange(changed -> lastTopic = null);
  }

  /** The most heap that the levels of a subscription's topic string take here. */
  static long heapBytesOf(String topic) {
    TopicPattern pattern = TopicPattern.parse(topic);
    return pattern.hasWildcard() ? (long) WildcardTrie.NODE_BYTES * pattern.levels().size() : 0;
  }

  void add(String topic, MessageFilter filter, T subscription) {
    all.add(subscription);
    sharing(topic).add(filter, subscription);
    lastTopic = null;
  }

  void remove(String topic, MessageFilter filter, T subscription) {
    all.remove(subscription);
    FilterIndex<T> others = sharing(topic);
    others.remove(filter, subscription);
    if (others.size() == 0 && exact.remove(topic) == null) {
      wild.remove(TopicPattern.parse(topic));
    }
    lastTopic = null;
  }

  /** The subscriptions that have this very topic string. */
  private FilterIndex<T> sharing(String topic) {
    TopicPattern pattern = TopicPattern.parse(topic);
    return pattern.hasWildcard()
        ? wild.computeIfAbsent(pattern, FilterIndex::new)
        : exact.computeIfAbsent(topic, absent -> new FilterIndex<>());
  }

  boolean isEmpty() {
    return all.isEmpty();
  }

  /** How many subscriptions cover a topic. */
  int count(String topic) {
    int count = 0;
    for (FilterIndex<T> some : search(topic)) {
      count += some.size();
    }
    return count;
  }

  List<T> covering(String topic) {
    List<T> found = new ArrayList<>();
    search(topic).forEach(some -> some.forEach(found::add));
    return found;
  }

  /** The subscriptions that cover a topic and whose selectors accept a message. */
  List<T> selecting(String topic, Envelope message) {
    List<T> found = new ArrayList<>();
    search(topic).forEach(some -> some.match(message, found::addAll));
    return found;
  }

  /** No wildcard covers a temporary topic, which is private to its connection. */
  private List<FilterIndex<T>> search(String topic) {
    if (!topic.equals(lastTopic)) {
      List<FilterIndex<T>> found = new ArrayList<>();
      FilterIndex<T> named = exact.get(topic);
      if (named != null) {
        found.add(named);
      }
      if (!wild.isEmpty() && !Address.isTemporaryName(topic)) {
        found.addAll(wild.matching(TopicPattern.parse(topic), tree.literalLevels(topic)));
      }
      lastTopic = topic;
      lastFound = found;
    }
    return lastFound;
  }

  Collection<T> all() {
    return List.copyOf(all);
  }
}
