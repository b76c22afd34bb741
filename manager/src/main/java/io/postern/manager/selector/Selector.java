package io.postern.manager.selector;

import io.postern.manager.selector.Expression.BinaryId;
import io.postern.manager.selector.Expression.Field;
import io.postern.manager.selector.Expression.Junction;
import io.postern.manager.selector.Expression.Literal;
import io.postern.manager.selector.Expression.RelationTest;
import io.postern.transport.message.HexIds;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A parsed message selector. It is immutable, so any thread may use it.
 *
 * <p>The choices that the specification leaves open are in docs/jms.md.
 */
public final class Selector {
  /** The most characters in a selector. */
  public static final int MAX_LENGTH = 1 << 20;

  /** The field whose {@linkplain HexIds binary values} are equal in any spelling. */
  public static final String CORRELATION_ID = "JMSCorrelationID";

  /** The deepest nesting of parentheses, NOT and signs. Chains of operators do not nest. */
  static final int MAX_DEPTH = 256;

  /** The most characters that follow a {@code %} in a LIKE pattern before the next one. */
  static final int MAX_LIKE_RUN = 256;

  /** A float holds every whole number below this. */
  private static final int EXACT_FLOATS = 1 << 24;

  private final String text;
  private final Expression condition;

  private Selector(String text, Expression condition) {
    this.text = text;
    this.condition = condition;
  }

  /**
   * Parses a selector. A blank one selects every message.
   *
   * @throws SelectorException if it is malformed or past a limit
   */
  public static Selector parse(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new SelectorException(
          MAX_LENGTH, "a selector has at most " + MAX_LENGTH + " characters");
    }
    return new Selector(text, new Parser(text, false).selector());
  }

  /** Parses a selector that was stored, which may name a field that new ones are refused. */
  public static Selector parseStored(String text) {
    return new Selector(text, new Parser(text, true).selector());
  }

  /**
   * Whether the selector is true, and neither false nor unknown, for a message.
   *
   * @param fields gives an identifier's Boolean, Byte, Short, Integer, Long, Float, Double or
   *     String, or null if the message has none
   */
  public boolean matches(Function<String, @Nullable Object> fields) {
    return condition.evaluate(fields) instanceof Boolean truth && truth;
  }

  /**
   * What a message must have if it is to match: for each clause {@code identifier = literal} that
   * the selector cannot be true without, the literal's {@link #keyOf key}.
   */
  public SortedMap<String, Object> requiredValues() {
    SortedMap<String, Object> values = new TreeMap<>();
    addRequiredValues(condition, values);
    return values;
  }

  private static void addRequiredValues(Expression clause, Map<String, Object> values) {
    if (clause instanceof Junction and && !and.decisive()) {
      and.operands().forEach(inner -> addRequiredValues(inner, values));
    } else if (clause instanceof RelationTest test && test.relation() == Relation.EQUAL) {
      addRequiredValue(test.left(), test.right(), values);
      addRequiredValue(test.right(), test.left(), values);
    }
  }

  private static void addRequiredValue(
      Expression one, Expression other, Map<String, Object> values) {
    Expression operand = one instanceof BinaryId id ? id.field() : one;
    if (operand instanceof Field field && other instanceof Literal literal) {
      Object key = keyOf(literal.value());
      if (key != null) {
        values.putIfAbsent(field.name(), key);
      }
    }
  }

  /**
   * A hash key that is the same for all values that are equal in a selector. It is null for a
   * number that a promotion to float could round, and so make equal to a different one.
   */
  public static @Nullable Object keyOf(@Nullable Object value) {
    if (!(value instanceof Number number)) {
      return value;
    }
    int whole = number.intValue();
    return whole == number.doubleValue() && Math.abs((long) whole) < EXACT_FLOATS ? whole : null;
  }

  /** The text that was parsed. */
  @Override
  public String toString() {
    return text;
  }
}
