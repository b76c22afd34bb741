package io.postern.manager.selector;

import java.util.Arrays;
import java.util.function.Predicate;

/**
 * The pattern of a LIKE, over code points. A mismatch goes back only to the latest {@code %}, so
 * each character of a value is read at most {@link Selector#MAX_LIKE_RUN} times and once more.
 */
final class LikePattern implements Predicate<String> {
  static final int NO_ESCAPE = -1;

  private static final int ANY_ONE = -2;
  private static final int ANY_MANY = -3;

  private final int[] elements;

  /** The offset is the pattern's place in the selector, for an error. */
  LikePattern(String pattern, int escape, int offset) {
    int[] source = pattern.codePoints().toArray();
    int count = 0;
    int latestMany = -1;
    for (int i = 0; i < source.length; i++) {
      int element = source[i];
      int next = i + 1 < source.length ? source[i + 1] : ANY_ONE;
      if (element == escape && (next == '_' || next == '%' || next == escape)) {
        element = source[++i];
      } else if (element == '_') {
        element = ANY_ONE;
      } else if (element == '%') {
        element = ANY_MANY;
        latestMany = count;
      }
      if (latestMany >= 0 && count - latestMany > Selector.MAX_LIKE_RUN) {
        throw new SelectorException(
            offset, "at most " + Selector.MAX_LIKE_RUN + " characters may follow a % in a pattern");
      }
      source[count++] = element;
    }
    elements = Arrays.copyOf(source, count);
  }

  @Override
  public boolean test(String value) {
    int element = 0;
    int at = 0;
    int retryElement = -1;
    int retryAt = 0;
    while (at < value.length()) {
      int actual = value.codePointAt(at);
      boolean more = element < elements.length;
      if (more && elements[element] == ANY_MANY) {
        retryElement = ++element;
        retryAt = at;
        if (element == elements.length) {
          return true;
        }
      } else if (more && (elements[element] == actual || elements[element] == ANY_ONE)) {
        element++;
        at += Character.charCount(actual);
      } else if (retryElement >= 0) {
        retryAt += Character.charCount(value.codePointAt(retryAt));
        element = retryElement;
        at = retryAt;
      } else {
        return false;
      }
    }
    while (element < elements.length && elements[element] == ANY_MANY) {
      element++;
    }
    return element == elements.length;
  }
}
