package io.postern.manager.topic;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.NamePattern;
import io.postern.manager.definition.TopicPattern;
import io.postern.manager.definition.Wildcards;
import io.postern.manager.mqsc.WhereClause;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Each kind of wildcard agrees with a regular expression, or with the index of topic patterns. */
class WildcardsTest {
  private static final long SEED = 1;
  private static final int CASES = 5000;
  private final Random random = new Random(SEED);

  @Test
  void aCertificateNameHasWildcardsOnlyAtItsEnds() {
    for (int i = 0; i < CASES; i++) {
      String pattern = word("aAb*éÉ", "");
      String value = word("aAb*éÉ", "");
      String regex = "(?i)" + pattern.replaceAll("^\\*|\\*$", ".{0,}").replace("*", "[*]");
      assertThat(NamePattern.parse("CN=" + pattern).matches("CN=" + value))
          .as("%s on %s", pattern, value)
          .isEqualTo(value.matches(regex));
    }
  }

  @Test
  void anMqscNameHasAWildcardOnlyAtItsEnd() {
    for (int i = 0; i < CASES; i++) {
      String pattern = word("aA*", "");
      String value = word("aA*", "");
      String regex = pattern.replaceAll("\\*$", ".{0,}").replace("*", "[*]");
      assertThat(WhereClause.fits(pattern, value))
          .as("%s on %s", pattern, value)
          .isEqualTo(value.matches(regex));
    }
  }

  @Test
  void theIndexOfTopicPatternsFollowsTheSameRule() {
    for (int i = 0; i < CASES; i++) {
      List<String> pattern = TopicPattern.parse(word("ab+#", "/")).levels();
      List<String> topic = TopicPattern.parse(word("ab", "/")).levels();
      WildcardTrie<String> trie = new WildcardTrie<>();
      trie.computeIfAbsent(new TopicPattern(pattern), () -> "found");
      boolean matches =
          Wildcards.match(
              pattern.size(),
              topic.size(),
              at -> pattern.get(at).equals("#"),
              (at, of) -> pattern.get(at).equals("+") || pattern.get(at).equals(topic.get(of)));
      assertThat(trie.matching(new TopicPattern(topic), 0))
          .as("%s on %s", pattern, topic)
          .hasSize(matches ? 1 : 0);
    }
  }

  @Test
  void stepsAreBoundedByTheProductOfTheLengths() {
    String pattern = "*a".repeat(20) + "b";
    int length = 200;
    int[] steps = {0};
    boolean matches =
        Wildcards.match(
            pattern.length(),
            length,
            at -> pattern.charAt(at) == '*',
            (at, of) -> {
              steps[0]++;
              return pattern.charAt(at) == 'a';
            });
    assertThat(matches).isFalse();
    assertThat(steps[0]).isLessThan(pattern.length() * length);
  }

  private String word(String letters, String separator) {
    return random
        .ints(random.nextInt(1, 6), 0, letters.length())
        .mapToObj(at -> letters.substring(at, at + 1))
        .collect(Collectors.joining(separator));
  }
}
