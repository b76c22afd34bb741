package io.postern.manager.selector;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SelectorTest {
  private static final Map<String, Object> MESSAGE =
      Map.of(
          "n",
          26,
          "least",
          Long.MIN_VALUE,
          "f",
          1.1f,
          "name",
          "it's",
          "yes",
          true,
          "größe",
          (byte) 3,
          "ıs",
          "50%_\\",
          "face",
          "a😀\n",
          "nan",
          Double.NaN);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "n = 26 AND n = 032 AND n = 0x1A AND n = 0b11010 AND n = 2_6 AND n = 26l",
        "n = 26. AND n = .26e2 AND n = 260E-1 AND n = 26f AND n = 26D AND n = 0x1.ap+4",
        "0xE+1 = 15 AND 0xFFFFFFFF = -1 AND 0xFFFFFFFFL > 0 AND 09.5 = 9.5",
        "least = -9223372036854775808 AND least <> -9223372036854775807L",
        "2147483647 + 1 < 0 AND 2147483647 + 1L > 0 AND 2147483648 > 0",
        "f = 1.1f AND f <> 1.1 AND nan <> nan",
        "7 / 2 = 3 AND 7 / 2. = 3.5 AND 1. / 0 > 1e308",
        "2 + 3 * 4 - 6 / 2 - 1 = 10 AND - -n = +n AND n-1 = 25",
        "name = 'it''s' aNd\t\f\r\ngröße between 3 and 3",
        "yes OR yes AND FALSE",
        "NOT n = 1 AND (n > 1) = TRUE",
        "absent IS NULL AND n IS NOT NULL AND N IS NULL",
        "absent OR yes",
        "name IN ('a', 'it''s') AND name NOT IN ('IT''S')",
        "ıs LIKE '50!%!_\\' ESCAPE '!' AND ıs LIKE '%\\\\' ESCAPE '\\' AND ıs LIKE '%\\' ESCAPE '\\'",
        "face LIKE 'a__' AND name NOT LIKE '.*'"
      })
  void isTrue(String text) {
    assertThat(matches(text)).isTrue();
    assertThat(matches("NOT (" + text + ")")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "name > 1",
        "n = '26'",
        "n <> '26'",
        "name >= name",
        "n NOT IN ('a')",
        "n NOT LIKE 'a'",
        "name NOT BETWEEN 1 AND 2",
        "absent AND FALSE",
        "nan NOT BETWEEN 1 AND 2"
      })
  void isFalse(String text) {
    assertThat(matches(text)).isFalse();
    assertThat(matches("NOT (" + text + ")")).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "absent",
        "name",
        "absent = absent",
        "absent + 1 > 0",
        "n / 0 = 1",
        "-name = 1",
        "absent NOT IN ('a')",
        "absent NOT LIKE 'a'",
        "absent AND yes",
        "absent OR FALSE"
      })
  void isUnknown(String text) {
    assertThat(matches(text)).isFalse();
    assertThat(matches("NOT (" + text + ")")).isFalse();
  }

  @Test
  void aBlankSelectorTakesEverything() {
    assertThat(matches(" ")).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      a = 'open | 5 | closing quote
      a != 1 | 3 | <>
      a = "b" | 5 | single quotes
      a = NULL | 5 | IS NULL
      a == 1 | 4 | found =
      a = 1 AND | 10 | the end
      (a | 3 | an operator or )
      a = b = c | 7 | found =
      a.b = 1 | 2 | '.'
      1 + 1 | 1 | expected a condition
      a AND 'b' | 7 | expected a condition
      FALSE = 1 | 9 | found a number
      a < 'b' | 5 | expected a number
      a + TRUE = 1 | 5 | expected a number
      a BETWEEN 'b' AND 'c' | 11 | expected a number
      a IN (1) | 7 | a string
      a IN () | 7 | a string
      a NOT NULL | 7 | BETWEEN, IN or LIKE
      1 IS NULL | 1 | name of a property
      a LIKE b | 8 | pattern
      a LIKE 'b' ESCAPE 'cd' | 19 | one character
      escape = 1 | 1 | found escape
      a = 9223372036854775808 | 5 | range
      a = 1e999 | 5 | range
      a = 09 | 5 | found 09
      a = 1_ | 5 | found 1_
      1a IS NULL | 1 | found 1a
      """)
  void anErrorGivesPositionAndCause(String text, int position, String cause) {
    assertThatExceptionOfType(SelectorException.class)
        .isThrownBy(() -> Selector.parse(text))
        .withMessageContaining(cause)
        .withMessageStartingWith("invalid selector at character " + position + ":");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      id='ID:1' | ID:1
      (('a''b') = (id)) | a'b
      ID = 'a' |
      id <> 'a' |
      id = 1.0 | 1
      id = 1.5 |
      id = 16777217 |
      NOT id = 'a' |
      id = 'a' OR yes |
      yes AND (id = 'a' AND no) | a
      """)
  void onlyAnEqualityThatMustHoldRequiresAValue(String text, String value) {
    assertThat(Objects.toString(Selector.parse(text).requiredValues().get("id"), null))
        .isEqualTo(value);
  }

  @ParameterizedTest
  @ValueSource(ints = {1_000, 10_000})
  void longChainsWork(int terms) {
    Selector any =
        Selector.parse(
            IntStream.range(0, terms).mapToObj(i -> "(n = " + i + ")").collect(joining(" OR ")));
    assertThat(any.matches(name -> terms - 1)).isTrue();
    assertThat(any.matches(name -> terms)).isFalse();
    assertThat(matches("0" + " + 1".repeat(terms) + " = " + terms)).isTrue();
  }

  @Test
  void nestingAndLengthAreBounded() {
    int depth = Selector.MAX_DEPTH;
    assertThat(matches("(no OR yes AND ".repeat(depth) + "yes" + ")".repeat(depth))).isTrue();
    assertRefused("(".repeat(depth + 1) + "yes" + ")".repeat(depth + 1), "nests");
    assertRefused("NOT ".repeat(100_000) + "yes", "nests");
    assertRefused("-".repeat(100_000) + "n = 1", "nests");
    assertRefused("n = " + "1".repeat(500_000) + "e1x", "a number");
    assertRefused("n".repeat(Selector.MAX_LENGTH + 1), "at most");
  }

  @Test
  void costlyPatternsAreBounded() {
    String value = "a".repeat(20_000);
    String run = "a".repeat(Selector.MAX_LIKE_RUN - 1);
    assertThat(Selector.parse("s LIKE '" + "%a".repeat(5_000) + "b'").matches(s -> value))
        .isFalse();
    assertThat(Selector.parse("s LIKE '%" + run + "b%'").matches(s -> value + "b")).isTrue();
    assertRefused("s LIKE '%" + run + "bb'", "may follow a %");
  }

  private static boolean matches(String text) {
    return Selector.parse(text).matches(MESSAGE::get);
  }

  private static void assertRefused(String text, String cause) {
    assertThatExceptionOfType(SelectorException.class)
        .isThrownBy(() -> Selector.parse(text))
        .withMessageContaining(cause);
  }
}
