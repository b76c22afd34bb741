package io.postern.manager.selector;

import io.postern.transport.message.HexIds;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A node of a parsed selector. A chain of operators is one node, so that it needs no stack. */
sealed interface Expression {

  /** What the text alone says about a node's value. */
  enum ValueType {
    BOOLEAN("a condition"),
    NUMBER("a number"),
    STRING("a string"),
    ANY("a property");

    final String noun;

    ValueType(String noun) {
      this.noun = noun;
    }
  }

  /** The value for one message, where null is SQL's unknown. */
  @Nullable Object evaluate(Function<String, @Nullable Object> fields);

  default ValueType type() {
    return ValueType.BOOLEAN;
  }

  record Literal(Object value, ValueType type) implements Expression {
    @Override
    public Object evaluate(Function<String, @Nullable Object> fields) {
      return value;
    }
  }

  record Field(String name) implements Expression {
    @Override
    public @Nullable Object evaluate(Function<String, @Nullable Object> fields) {
      return fields.apply(name);
    }

    @Override
    public ValueType type() {
      return ValueType.ANY;
    }
  }

  /** A field that is compared with a correlation id, in the one spelling of a binary id. */
  record BinaryId(Field field) implements Expression {
    @Override
    public @Nullable Object evaluate(Function<String, @Nullable Object> fields) {
      Object value = field.evaluate(fields);
      return value instanceof String text ? HexIds.canonical(text) : value;
    }
  }

  /** A chain of OR, which one true operand decides, or of AND, which one false operand decides. */
  record Junction(boolean decisive, List<Expression> operands) implements Expression {
    @Override
    public @Nullable Object evaluate(Function<String, @Nullable Object> fields) {
      boolean unknown = false;
      for (int i = 0; i < operands.size(); i++) {
        if (!(operands.get(i).evaluate(fields) instanceof Boolean truth)) {
          unknown = true;
        } else if (truth == decisive) {
          return truth;
        }
      }
      return unknown ? null : !decisive;
    }
  }

  record Not(Expression operand) implements Expression {
    @Override
    public @Nullable Object evaluate(Function<String, @Nullable Object> fields) {
      return operand.evaluate(fields) instanceof Boolean truth ? !truth : null;
    }
  }

  record RelationTest(Expression left, Relation relation, Expression right) implements Expression {
    @Override
    public @Nullable Object evaluate(Function<String, @Nullable Object> fields) {
      Object one = left.evaluate(fields);
      Object other = right.evaluate(fields);
      return (one == null || other == null) ? null : relation.holds(one, other);
    }
  }

  record IsNull(Field field) implements Expression {
    @Override
    public Object evaluate(Function<String, @Nullable Object> fields) {
      return field.evaluate(fields) == null;
    }
  }

  /** IN or LIKE. Like any comparison of unlike types, it is false for what is not a string. */
  record StringTest(Field field, Predicate<String> test, boolean negated) implements Expression {
    @Override
    public @Nullable Object evaluate(Function<String, @Nullable Object> fields) {
      Object value = field.evaluate(fields);
      return value == null ? null : value instanceof String text && test.test(text) != negated;
    }
  }

  /** One operator of a {@link Calculation}, with its right operand. */
  record Step(Arithmetic operator, Expression operand) {}

  /** Operators of equal precedence, applied from left to right. */
  record Calculation(Expression first, List<Step> steps) implements Expression {
    @Override
    public @Nullable Object evaluate(Function<String, @Nullable Object> fields) {
      Object result = first.evaluate(fields);
      for (int i = 0; i < steps.size(); i++) {
        Step step = steps.get(i);
        if (!(result instanceof Number left
            && step.operand().evaluate(fields) instanceof Number right)) {
          return null;
        }
        result = step.operator().apply(left, right);
      }
      return result;
    }

    @Override
    public ValueType type() {
      return ValueType.NUMBER;
    }
  }
}
