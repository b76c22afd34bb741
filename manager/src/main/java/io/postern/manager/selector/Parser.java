package io.postern.manager.selector;

import io.postern.manager.selector.Expression.BinaryId;
import io.postern.manager.selector.Expression.Calculation;
import io.postern.manager.selector.Expression.Field;
import io.postern.manager.selector.Expression.IsNull;
import io.postern.manager.selector.Expression.Junction;
import io.postern.manager.selector.Expression.Literal;
import io.postern.manager.selector.Expression.Not;
import io.postern.manager.selector.Expression.RelationTest;
import io.postern.manager.selector.Expression.Step;
import io.postern.manager.selector.Expression.StringTest;
import io.postern.manager.selector.Expression.ValueType;
import io.postern.transport.message.HexIds;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Parses one selector by recursive descent, from the loosest operator to the tightest, and checks
 * the types that the text shows. The calling thread owns it.
 */
final class Parser {
  private final Lexer lexer;
  private final boolean stored;
  private int depth;

  Parser(String text, boolean stored) {
    this.stored = stored;
    lexer = new Lexer(text);
  }

  Expression selector() {
    if (lexer.token() == Token.END) {
      return new Literal(true, ValueType.BOOLEAN);
    }
    int offset = lexer.offset();
    Expression condition = junction(Token.OR);
    lexer.expect(Token.END, "an operator or the end");
    return require(ValueType.BOOLEAN, condition, offset);
  }

  private Expression junction(Token operator) {
    int offset = lexer.offset();
    Expression first = operandOf(operator);
    if (lexer.token() != operator) {
      return first;
    }
    List<Expression> operands = new ArrayList<>();
    operands.add(require(ValueType.BOOLEAN, first, offset));
    while (lexer.accept(operator)) {
      offset = lexer.offset();
      operands.add(require(ValueType.BOOLEAN, operandOf(operator), offset));
    }
    return new Junction(operator == Token.OR, operands);
  }

  private Expression operandOf(Token operator) {
    return operator == Token.OR ? junction(Token.AND) : negation();
  }

  private Expression negation() {
    if (!lexer.accept(Token.NOT)) {
      return predicate();
    }
    int offset = descend();
    Expression operand = require(ValueType.BOOLEAN, negation(), offset);
    depth--;
    return new Not(operand);
  }

  private Expression predicate() {
    int offset = lexer.offset();
    Expression left = calculation(true);
    if (lexer.token() == Token.RELATION) {
      return comparison(left, offset);
    }
    if (lexer.accept(Token.IS)) {
      Expression isNull = new IsNull(field(left, "IS", offset));
      boolean negated = lexer.accept(Token.NOT);
      lexer.expect(Token.NULL, "NULL");
      return negated ? new Not(isNull) : isNull;
    }
    boolean negated = lexer.accept(Token.NOT);
    if (lexer.accept(Token.BETWEEN)) {
      return between(require(ValueType.NUMBER, left, offset), negated);
    }
    if (lexer.accept(Token.IN)) {
      Field field = field(left, "IN", offset);
      UnaryOperator<String> spelling = isCorrelationId(field) ? HexIds::canonical : text -> text;
      Set<String> strings = strings(spelling);
      return new StringTest(field, text -> strings.contains(spelling.apply(text)), negated);
    }
    if (lexer.accept(Token.LIKE)) {
      return new StringTest(field(left, "LIKE", offset), pattern(), negated);
    }
    if (negated) {
      throw lexer.expected("BETWEEN, IN or LIKE");
    }
    return left;
  }

  private Expression comparison(Expression left, int leftOffset) {
    Relation relation = lexer.relation();
    lexer.advance();
    if (relation.isOrdering()) {
      return new RelationTest(require(ValueType.NUMBER, left, leftOffset), relation, number());
    }
    int offset = lexer.offset();
    Expression right = require(left.type(), calculation(true), offset);
    return isCorrelationId(left) || isCorrelationId(right)
        ? new RelationTest(asBinaryId(left), relation, asBinaryId(right))
        : new RelationTest(left, relation, right);
  }

  private static boolean isCorrelationId(Expression operand) {
    return operand instanceof Field field && field.name().equals(Selector.CORRELATION_ID);
  }

  /** An operand that has one value for every spelling of a binary id. */
  private static Expression asBinaryId(Expression operand) {
    if (operand instanceof Literal literal && literal.value() instanceof String text) {
      return new Literal(HexIds.canonical(text), ValueType.STRING);
    }
    return operand instanceof Field field ? new BinaryId(field) : operand;
  }

  private Expression between(Expression value, boolean negated) {
    Expression low = number();
    lexer.expect(Token.AND, "AND");
    Expression high = number();
    return new Junction(
        negated,
        List.of(
            new RelationTest(value, negated ? Relation.LESS : Relation.AT_LEAST, low),
            new RelationTest(value, negated ? Relation.GREATER : Relation.AT_MOST, high)));
  }

  private Set<String> strings(UnaryOperator<String> spelling) {
    lexer.expect(Token.OPEN, "(");
    Set<String> strings = new HashSet<>();
    do {
      strings.add(spelling.apply(lexer.expect(Token.STRING, "a string")));
    } while (lexer.accept(Token.COMMA));
    lexer.expect(Token.CLOSE, "a comma or )");
    return strings;
  }

  private LikePattern pattern() {
    int offset = lexer.offset();
    String pattern = lexer.expect(Token.STRING, "a pattern in quotes");
    if (!lexer.accept(Token.ESCAPE)) {
      return new LikePattern(pattern, LikePattern.NO_ESCAPE, offset);
    }
    String escape = lexer.value();
    if (lexer.token() != Token.STRING || escape.codePointCount(0, escape.length()) != 1) {
      throw lexer.expected("one character in quotes");
    }
    lexer.advance();
    return new LikePattern(pattern, escape.codePointAt(0), offset);
  }

  private Expression number() {
    int offset = lexer.offset();
    return require(ValueType.NUMBER, calculation(true), offset);
  }

  /** A sum of products, or else a product of signed values. */
  private Expression calculation(boolean sum) {
    int offset = lexer.offset();
    Expression first = sum ? calculation(false) : signed();
    Arithmetic operator = operator(sum);
    if (operator == null) {
      return first;
    }
    require(ValueType.NUMBER, first, offset);
    List<Step> steps = new ArrayList<>();
    for (; operator != null; operator = operator(sum)) {
      lexer.advance();
      offset = lexer.offset();
      Expression operand = sum ? calculation(false) : signed();
      steps.add(new Step(operator, require(ValueType.NUMBER, operand, offset)));
    }
    return new Calculation(first, steps);
  }

  private @Nullable Arithmetic operator(boolean sum) {
    return switch (lexer.token()) {
      case PLUS -> sum ? Arithmetic.ADD : null;
      case MINUS -> sum ? Arithmetic.SUBTRACT : null;
      case TIMES -> sum ? null : Arithmetic.MULTIPLY;
      case DIVIDE -> sum ? null : Arithmetic.DIVIDE;
      default -> null;
    };
  }

  private Expression signed() {
    boolean negative = lexer.accept(Token.MINUS);
    if (!negative && !lexer.accept(Token.PLUS)) {
      return primary();
    }
    if (lexer.token() == Token.NUMBER) {
      return numberLiteral(negative);
    }
    int offset = descend();
    Expression operand = require(ValueType.NUMBER, signed(), offset);
    depth--;
    // A product with one promotes as a sign does, and keeps the sign of a zero.
    Expression factor = new Literal(negative ? -1 : 1, ValueType.NUMBER);
    return new Calculation(operand, List.of(new Step(Arithmetic.MULTIPLY, factor)));
  }

  private Expression primary() {
    return switch (lexer.token()) {
      case IDENTIFIER -> consumed(identifier());
      case STRING -> consumed(new Literal(lexer.value(), ValueType.STRING));
      case TRUE, FALSE -> consumed(new Literal(lexer.token() == Token.TRUE, ValueType.BOOLEAN));
      case NUMBER -> numberLiteral(false);
      case OPEN -> parenthesised();
      case NULL ->
          throw new SelectorException(lexer.offset(), "NULL goes only in IS NULL and IS NOT NULL");
      default -> throw lexer.expected("a name, a literal or (");
    };
  }

  private Field identifier() {
    if (!stored && lexer.value().equals("JMSXDeliveryCount")) {
      throw new SelectorException(
          lexer.offset(),
          "JMSXDeliveryCount is set only as a message is delivered; test it in the consumer, or set BOTHRESH and BOQNAME");
    }
    return new Field(lexer.value());
  }

  private Expression parenthesised() {
    descend();
    lexer.advance();
    Expression inner = junction(Token.OR);
    lexer.expect(Token.CLOSE, "an operator or )");
    depth--;
    return inner;
  }

  private Expression numberLiteral(boolean negative) {
    Number value;
    try {
      value = NumberLiteral.parse(lexer.value(), negative);
    } catch (NumberFormatException e) {
      throw lexer.expected("a number as Java writes it, in the range of long or double");
    }
    return consumed(new Literal(value, ValueType.NUMBER));
  }

  private Expression consumed(Expression ofCurrentToken) {
    lexer.advance();
    return ofCurrentToken;
  }

  /** Enters one more level of nesting, and returns the offset at which it starts. */
  private int descend() {
    if (++depth > Selector.MAX_DEPTH) {
      throw new SelectorException(
          lexer.offset(),
          "it nests more than %s deep; a chain of AND or OR needs no parentheses"
              .formatted(Selector.MAX_DEPTH));
    }
    return lexer.offset();
  }

  private static Expression require(ValueType type, Expression expression, int offset) {
    ValueType actual = expression.type();
    if (actual != type && actual != ValueType.ANY && type != ValueType.ANY) {
      throw new SelectorException(offset, "expected " + type.noun + ", but found " + actual.noun);
    }
    return expression;
  }

  private static Field field(Expression expression, String operator, int offset) {
    if (expression instanceof Field field) {
      return field;
    }
    throw new SelectorException(offset, operator + " needs the name of a property on its left");
  }
}
