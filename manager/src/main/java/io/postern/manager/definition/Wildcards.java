package io.postern.manager.definition;

import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Matches a sequence, of characters or of qualifiers, against one pattern with wildcards. */
public final class Wildcards {
  private Wildcards() {}

  /**
   * It goes back only to the last wildcard, so the time is at worst the product of the lengths.
   *
   * @param isWild whether an index of the pattern stands for any number of elements
   * @param same whether an index of the pattern accepts an index of the sequence
   */
  public static boolean match(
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
