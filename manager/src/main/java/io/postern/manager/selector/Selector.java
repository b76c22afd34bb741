package io.postern.manager.selector;

import io.postern.manager.selector.Expression.Comparison;
import io.postern.manager.selector.Expression.Field;
import io.postern.manager.selector.Expression.Literal;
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

  /** The deepest nesting of parentheses, NOT and signs. Chains of operators do not nest. */
  public static final int MAX_DEPTH = 256;

  /** The most characters that follow a {@code %} in a LIKE pattern before the next one. */
  public static final int MAX_LIKE_RUN = 256;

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
    return new Selector(text, new Parser(text).selector());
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

  /** The literal if the whole selector is {@code identifier = 'literal'}, either way round. */
  public @Nullable String requiredValueOf(String identifier) {
    if (condition instanceof Comparison test && test.relation() == Relation.EQUAL) {
      String value = literalBeside(identifier, test.left(), test.right());
      return value != null ? value : literalBeside(identifier, test.right(), test.left());
    }
    return null;
  }

  private static @Nullable String literalBeside(
      String identifier, Expression one, Expression other) {
    return one instanceof Field field
            && field.name().equals(identifier)
            && other instanceof Literal literal
            && literal.value() instanceof String value
        ? value
        : null;
  }

  /** The text that was parsed. */
  @Override
  public String toString() {
    return text;
  }
}
