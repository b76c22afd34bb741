package io.postern.manager.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TopicPatternTest {
  @Test
  void agreesWithAPlainRecursionOnEveryShortPatternAndTopic() {
    for (List<String> pattern : words(List.of("a", "b", "+", "#"), 5)) {
      TopicPattern parsed = TopicPattern.parse(String.join("/", pattern));
      for (List<String> topic : words(List.of("a", "b"), 5)) {
        assertThat(parsed.matches(new TopicPattern(topic)))
            .as("%s on %s", pattern, topic)
            .isEqualTo(covers(pattern, topic));
      }
    }
  }

  @Test
  void aWildcardIsAWholeLevel() {
    assertThat(TopicPattern.parse("c#/a+b").hasWildcard()).isFalse();
    assertThat(TopicPattern.parse("a/+/b").matches(TopicPattern.parse("a//b"))).isTrue();
  }

  @Test
  void theWorstPatternIsAnsweredAndAWorseOneRefused() {
    assertThat(
            TopicPattern.parse("#/a/".repeat(127) + "b")
                .matches(TopicPattern.parse("a/".repeat(255) + "a")))
        .isFalse();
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
