package io.postern.manager.selector;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * Makes a random message and random selectors, and works out each selector's value for the message
 * as it goes, by the specification's tables, Java's own operators and regular expressions.
 */
final class ReferenceSelectors {
  /** Text, its value or null for unknown, and how tightly its outermost operator binds. */
  record Term(String text, Object value, int precedence) {}

  private static final List<Object> NUMBERS =
      List.of(
          0,
          1,
          -1,
          2,
          7,
          Integer.MAX_VALUE,
          Integer.MIN_VALUE,
          16_777_217,
          0L,
          3L,
          Long.MAX_VALUE,
          Long.MAX_VALUE - 1,
          Long.MIN_VALUE,
          0.1f,
          -0f,
          16_777_216f,
          3e38f,
          0.1,
          2.0,
          -1e308);
  private static final List<Object> OTHERS = List.of((byte) -1, (short) 7, Double.NaN, true, false);

  final Map<String, Object> message = new HashMap<>();
  private final Random random;

  ReferenceSelectors(Random random) {
    this.random = random;
    for (int i = 0; i < 2; i++) {
      message.put("n" + i, pick(NUMBERS));
      message.put("s" + i, string());
      message.put("o" + i, pick(OTHERS));
    }
  }

  Term condition(int depth) {
    return switch (random.nextInt(depth == 0 ? 7 : 14)) {
      case 0, 1 ->
          compare(number(depth), pick(List.of("=", "<>", "<", "<=", ">", ">=")), number(depth));
      case 2 ->
          compare(
              field(),
              pick(List.of("=", "<>")),
              random.nextBoolean() ? field() : literal(string()));
      case 3 -> between(number(depth), number(0), number(0));
      case 4 -> stringTest(field());
      case 5 -> isNull(field());
      case 6 -> random.nextBoolean() ? field() : literal(random.nextBoolean());
      case 7 -> not(condition(depth - 1));
      case 8, 9, 10 -> and(condition(depth - 1), condition(depth - 1));
      default -> or(condition(depth - 1), condition(depth - 1));
    };
  }

  private Term not(Term a) {
    return new Term("not " + at(3, a), a.value instanceof Boolean b ? !b : null, 3);
  }

  private Term and(Term a, Term b) {
    return new Term(at(2, a) + " AND " + at(2, b), truth(Math.min(rank(a), rank(b))), 2);
  }

  private Term or(Term a, Term b) {
    return new Term(at(1, a) + " Or " + at(1, b), truth(Math.max(rank(a), rank(b))), 1);
  }

  /** With false below unknown below true, AND is the least and OR the greatest. */
  private static int rank(Term term) {
    return term.value instanceof Boolean b ? (b ? 2 : 0) : 1;
  }

  private static Boolean truth(int rank) {
    return Arrays.asList(false, null, true).get(rank);
  }

  private Term isNull(Term field) {
    boolean not = random.nextBoolean();
    return new Term(
        field.text + (not ? " IS NOT NULL" : " IS NULL"), (field.value == null) != not, 4);
  }

  private Term between(Term a, Term low, Term high) {
    boolean not = random.nextBoolean();
    Term same =
        not
            ? or(compare(a, "<", low), compare(a, ">", high))
            : and(compare(a, ">=", low), compare(a, "<=", high));
    return new Term(
        a.text + (not ? " NOT" : "") + " BETWEEN " + low.text + " AND " + high.text, same.value, 4);
  }

  private Term stringTest(Term field) {
    StringBuilder pattern = new StringBuilder();
    StringBuilder regex = new StringBuilder("(?s)");
    for (int i = random.nextInt(5); i > 0; i--) {
      String part = pick(List.of("a", "a", "%", "%", "%", "_", "_", "!%", "!!", "😀", "'"));
      pattern.append(part);
      regex.append(Map.of("%", ".*", "_", ".", "!%", "%", "!!", "!").getOrDefault(part, part));
    }
    boolean not = random.nextBoolean();
    boolean like = random.nextInt(4) > 0;
    List<String> list = List.of(string(), string());
    String test =
        like
            ? " LIKE " + literal(pattern.toString()).text + " ESCAPE '!'"
            : " IN (" + literal(list.get(0)).text + "," + literal(list.get(1)).text + ")";
    Object value =
        field.value == null
            ? null
            : field.value instanceof String s
                && (like ? s.matches(regex.toString()) : list.contains(s)) != not;
    return new Term(field.text + (not ? " NOT" : "") + test, value, 4);
  }

  private Term compare(Term a, String operator, Term b) {
    Boolean value = a.value == null || b.value == null ? null : holds(a.value, operator, b.value);
    return new Term(a.text + operator + b.text, value, 4);
  }

  private static boolean holds(Object a, String operator, Object b) {
    if (!(a instanceof Number x && b instanceof Number y)) {
      return a.getClass() == b.getClass() && operator.equals(a.equals(b) ? "=" : "<>");
    }
    boolean less = less(x, y);
    boolean greater = less(y, x);
    boolean equal =
        !less && !greater && !Double.isNaN(x.doubleValue()) && !Double.isNaN(y.doubleValue());
    return operator.equals("<>")
        ? !equal
        : (less && operator.contains("<"))
            || (greater && operator.contains(">"))
            || (equal && operator.contains("="));
  }

  private static boolean less(Number x, Number y) {
    if (x instanceof Double || y instanceof Double) {
      return x.doubleValue() < y.doubleValue();
    }
    return x instanceof Float || y instanceof Float
        ? x.floatValue() < y.floatValue()
        : x.longValue() < y.longValue();
  }

  private Term number(int depth) {
    int choice = random.nextInt(depth == 0 ? 2 : 5);
    if (choice < 2) {
      return choice == 0 && random.nextBoolean() ? field() : literal(pick(NUMBERS));
    }
    Term a = number(depth - 1);
    if (choice == 2) {
      return new Term("-(" + a.text + ")", negate(a.value), 7);
    }
    Term b = number(depth - 1);
    int operator = random.nextInt(4);
    int precedence = operator < 2 ? 5 : 6;
    Object value =
        a.value instanceof Number x && b.value instanceof Number y
            ? calculate(x, operator, y)
            : null;
    return new Term(
        at(precedence, a) + "+-*/".charAt(operator) + at(precedence + 1, b), value, precedence);
  }

  private static Object negate(Object value) {
    if (value instanceof Double d) {
      return -d;
    } else if (value instanceof Float f) {
      return -f;
    } else if (value instanceof Long l) {
      return -l;
    }
    return value instanceof Number n ? -n.intValue() : null;
  }

  private static Object calculate(Number x, int operator, Number y) {
    if (x instanceof Double || y instanceof Double) {
      double a = x.doubleValue();
      double b = y.doubleValue();
      return List.of(a + b, a - b, a * b, a / b).get(operator);
    } else if (x instanceof Float || y instanceof Float) {
      float a = x.floatValue();
      float b = y.floatValue();
      return List.of(a + b, a - b, a * b, a / b).get(operator);
    } else if (x instanceof Long || y instanceof Long) {
      long a = x.longValue();
      long b = y.longValue();
      return Arrays.asList(a + b, a - b, a * b, b == 0 ? null : a / b).get(operator);
    }
    int a = x.intValue();
    int b = y.intValue();
    return Arrays.asList(a + b, a - b, a * b, b == 0 ? null : a / b).get(operator);
  }

  private Term field() {
    String name = pick(List.of("n0", "n1", "s0", "s1", "o0", "o1", "absent"));
    return new Term(name, message.get(name), 8);
  }

  private static Term literal(Object value) {
    String suffix = value instanceof Long ? "L" : value instanceof Float ? "f" : "";
    String text = value instanceof String s ? "'" + s.replace("'", "''") + "'" : value + suffix;
    return new Term(text, value, 8);
  }

  private String string() {
    StringBuilder text = new StringBuilder();
    for (int i = random.nextInt(5); i > 0; i--) {
      text.append(pick(List.of("a", "a", "a", "%", "!", "😀", "'", "\n")));
    }
    return text.toString();
  }

  /** Adds parentheses only where precedence needs them, so that the parser's is put to the test. */
  private static String at(int precedence, Term term) {
    return term.precedence < precedence ? "(" + term.text + ")" : term.text;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
