package io.postern.manager.security;

import java.util.Comparator;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Generic names. In an authority profile {@code ?} is one character, {@code *} any characters of
 * one qualifier, and {@code **} any number of the qualifiers that dots separate.
 */
final class Profile {
  /**
   * From the left, a character comes before {@code ?}, that before {@code *}, and {@code **} last.
   */
  static final Comparator<String> MOST_SPECIFIC_FIRST = Comparator.comparing(Profile::rank);

  private Profile() {}

  private static String rank(String profile) {
    // The end ranks behind a character and ahead of a wildcard, so A comes before A* and A.**.
    return profile
            .replaceAll("\\.?\\*\\*", "*?*")
            .replaceAll("[^*?]", "0")
            .replace("*?*", "4")
            .replace('?', '2')
            .replace('*', '3')
        + "1";
  }

  static boolean covers(String profile, String name) {
    String[] wanted = profile.split("\\.", -1);
    String[] actual = name.split("\\.", -1);
    return match(
        wanted.length,
        actual.length,
        at -> wanted[at].equals("**"),
        (at, of) -> fits(wanted[at], actual[of]));
  }

  /** Whether a text fits a pattern in which dots mean nothing, as those of channel rules. */
  static boolean fits(String pattern, String text) {
    return match(
        pattern.length(),
        text.length(),
        at -> pattern.charAt(at) == '*',
        (at, of) -> pattern.charAt(at) == '?' || pattern.charAt(at) == text.charAt(of));
  }

  /** Goes back only to the last wildcard, so the time is at worst the product of the lengths. */
  private static boolean match(
      int patternLength, int length, IntPredicate isWild, BiPredicate<Integer, Integer> same) {
    int at = 0;
    int lastWild = -1;
    int swallowed = 0;
    for (int of = 0; of < length; ) {
      if (at < patternLength && isWild.test(at)) {
        lastWild = at++;
        swallowed = of;
      } else if (at < patternLength && same.test(at, of)) {
        at++;
        of++;
      } else if (lastWild >= 0) {
        at = lastWild + 1;
        of = ++swallowed;
      } else {
        return false;
      }
    }
    return IntStream.range(at, patternLength).allMatch(isWild);
  }
}
