package io.postern.manager.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.manager.definition.TopicPattern;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WildcardTrieTest {
  private final WildcardTrie<List<String>> trie = new WildcardTrie<>();

  @Test
  void agreesWithAPlainRecursionOnEveryShortPatternAndTopicAsPatternsLeave() {
    List<List<String>> patterns = words(List.of("a", "b", "+", "#"), 5);
    patterns.forEach(pattern -> trie.computeIfAbsent(new TopicPattern(pattern), () -> pattern));
    Collections.shuffle(patterns, new Random(1));
    while (!patterns.isEmpty()) {
      for (List<String> topic : words(List.of("a", "b"), 5)) {
        assertThat(trie.matching(new TopicPattern(topic), 0))
            .as("on %s", topic)
            .containsExactlyInAnyOrderElementsOf(
                patterns.stream().filter(pattern -> covers(pattern, topic)).toList());
      }
      for (int keep = patterns.size() / 4; patterns.size() > keep; ) {
        trie.remove(new TopicPattern(patterns.remove(patterns.size() - 1)));
      }
    }
    assertThat(trie.isEmpty()).isTrue();
  }

  @Test
  void aWildcardIsAWholeLevel() {
    assertThat(TopicPattern.parse("c#/a+b").hasWildcard()).isFalse();
    trie.computeIfAbsent(TopicPattern.parse("a/+/b"), List::of);
    assertThat(trie.matching(TopicPattern.parse("a//b"), 0)).hasSize(1);
  }

  @Test
  void theWorstPatternIsAnsweredAndAWorseOneRefused() {
    trie.computeIfAbsent(TopicPattern.parse("#/a/".repeat(127) + "b"), List::of);
    assertThat(trie.matching(TopicPattern.parse("a/".repeat(255) + "a"), 0)).isEmpty();
    for (String topic : List.of("", "a/".repeat(256) + "a", "a".repeat(10_241))) {
      assertThatThrownBy(() -> TopicPattern.parse(topic))
          .hasMessageContaining("TOPIC_STRING_ERROR");
    }
  }

  private static boolean covers(List<String> pattern, List<String> topic) {
    if (pattern.isEmpty()) {
      return topic.isEmpty();
    }
    if (pattern.get(0).equals("#")) {
      return covers(rest(pattern), topic) || (!topic.isEmpty() && covers(pattern, rest(topic)));
    }
    return !topic.isEmpty()
        && List.of("+", topic.get(0)).contains(pattern.get(0))
        && covers(rest(pattern), rest(topic));
  }

  private static List<String> rest(List<String> levels) {
    return levels.subList(1, levels.size());
  }

  private static List<List<String>> words(List<String> letters, int longest) {
    List<List<String>> words = new ArrayList<>(letters.stream().map(List::of).toList());
    for (int i = 0; words.get(i).size() < longest; i++) {
      for (String letter : letters) {
        words.add(Stream.concat(words.get(i).stream(), Stream.of(letter)).toList());
      }
    }
    return words;
  }
}
