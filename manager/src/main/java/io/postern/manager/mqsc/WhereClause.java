package io.postern.manager.mqsc;

import io.postern.manager.definition.Wildcards;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The condition in {@code WHERE(keyword operator value)}. */
public record WhereClause(String keyword, Operator operator, String value) {
  private static final Pattern NUMBER = Pattern.compile("-?[0-9]{1,18}");

  /**
   * LK and NL match a generic value. CT and EX ask whether a list contains or excludes an item, and
   * CTG and EXG a generic one.
   */
  public enum Operator {
    LT,
    GT,
    EQ,
    NE,
    LE,
    GE,
    LK,
    NL,
    CT,
    EX,
    CTG,
    EXG
  }

  /** Whether an object passes, given its value for the keyword. Numbers compare as numbers. */
  public boolean accepts(String actual) {
    String wanted = value.stripTrailing();
    return switch (operator) {
      case LT -> compare(actual, wanted) < 0;
      case GT -> compare(actual, wanted) > 0;
      case EQ -> compare(actual, wanted) == 0;
      case NE -> compare(actual, wanted) != 0;
      case LE -> compare(actual, wanted) <= 0;
      case GE -> compare(actual, wanted) >= 0;
      case LK -> fits(wanted, actual);
      case NL -> !fits(wanted, actual);
      case CT -> items(actual).anyMatch(wanted::equals);
      case EX -> items(actual).noneMatch(wanted::equals);
      case CTG -> items(actual).anyMatch(item -> fits(wanted, item));
      case EXG -> items(actual).noneMatch(item -> fits(wanted, item));
    };
  }

  /** MQSC's one wildcard: a final asterisk stands for any ending. */
  public static boolean fits(String generic, String text) {
    return Wildcards.match(
        generic.length(),
        text.length(),
        at -> generic.charAt(at) == '*' && at == generic.length() - 1,
        (at, of) -> generic.charAt(at) == text.charAt(of));
  }

  private int compare(String actual, String wanted) {
    if (!keyword.equals("UNCOM")) {
      return compareValues(actual, wanted);
    }
    // UNCOM is a count that shows zero as NO, and YES stands for any other.
    return wanted.equals("YES")
        ? (actual.equals("NO") ? -1 : 0)
        : compareValues(actual.replace("NO", "0"), wanted.replace("NO", "0"));
  }

  private static int compareValues(String a, String b) {
    return NUMBER.matcher(a).matches() && NUMBER.matcher(b).matches()
        ? Long.compare(Long.parseLong(a), Long.parseLong(b))
        : a.compareTo(b);
  }

  private static Stream<String> items(String list) {
    return Arrays.stream(list.split(",", -1)).map(String::strip);
  }
}
