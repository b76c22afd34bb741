package io.postern.manager.topic;

import io.postern.manager.definition.TopicPattern;
import io.postern.manager.queue.FilterIndex;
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
final class TopicIndex {
  private final Set<Subscription> all = new LinkedHashSet<>();
  private final Map<String, FilterIndex<Subscription>> exact = new HashMap<>();
  private final WildcardTrie<FilterIndex<Subscription>> wild = new WildcardTrie<>();

  /** A publication asks about its topic several times, and the next is often on the same one. */
  private @Nullable String lastTopic;

  private List<FilterIndex<Subscription>> lastFound = List.of();

  /** The most heap that the levels of a subscription's topic string take here. */
  static long heapBytesOf(String topic) {
    TopicPattern pattern = TopicPattern.parse(topic);
    return pattern.hasWildcard() ? (long) WildcardTrie.NODE_BYTES * pattern.levels().size() : 0;
  }

  void add(Subscription subscription) {
    all.add(subscription);
    sharing(subscription.source().address().name()).add(subscription.filter(), subscription);
    lastTopic = null;
  }

  void remove(Subscription subscription) {
    all.remove(subscription);
    String topic = subscription.source().address().name();
    FilterIndex<Subscription> others = sharing(topic);
    others.remove(subscription.filter(), subscription);
    if (others.size() == 0 && exact.remove(topic) == null) {
      wild.remove(TopicPattern.parse(topic));
    }
    lastTopic = null;
  }

  /** The subscriptions that have this very topic string. */
  private FilterIndex<Subscription> sharing(String topic) {
    TopicPattern pattern = TopicPattern.parse(topic);
    return pattern.hasWildcard()
        ? wild.computeIfAbsent(pattern, FilterIndex::new)
        : exact.computeIfAbsent(topic, absent -> new FilterIndex<>());
  }

  /** How many subscriptions cover a topic. */
  int count(String topic) {
    int count = 0;
    for (FilterIndex<Subscription> some : search(topic)) {
      count += some.size();
    }
    return count;
  }

  List<Subscription> covering(String topic) {
    List<Subscription> found = new ArrayList<>();
    search(topic).forEach(some -> some.forEach(found::add));
    return found;
  }

  /** The subscriptions that cover a topic and whose selectors accept a message. */
  List<Subscription> selecting(String topic, Envelope message) {
    List<Subscription> found = new ArrayList<>();
    search(topic).forEach(some -> some.match(message, found::addAll));
    return found;
  }

  /** No wildcard covers a temporary topic, which is private to its connection. */
  private List<FilterIndex<Subscription>> search(String topic) {
    if (!topic.equals(lastTopic)) {
      List<FilterIndex<Subscription>> found = new ArrayList<>();
      FilterIndex<Subscription> named = exact.get(topic);
      if (named != null) {
        found.add(named);
      }
      if (!wild.isEmpty() && !Address.isTemporaryName(topic)) {
        found.addAll(wild.matching(TopicPattern.parse(topic)));
      }
      lastTopic = topic;
      lastFound = found;
    }
    return lastFound;
  }

  Collection<Subscription> all() {
    return List.copyOf(all);
  }
}
