package io.postern.manager.security;

import io.postern.manager.definition.Wildcards;
import java.util.Comparator;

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
    return Wildcards.match(
        wanted.length,
        actual.length,
        at -> wanted[at].equals("**"),
        (at, of) -> fits(wanted[at], actual[of]));
  }

  /** Whether a text fits a pattern in which dots mean nothing, as those of channel rules. */
  static boolean fits(String pattern, String text) {
    return Wildcards.match(
        pattern.length(),
        text.length(),
        at -> pattern.charAt(at) == '*',
        (at, of) -> pattern.charAt(at) == '?' || pattern.charAt(at) == text.charAt(of));
  }
}
