package io.postern.manager.selector;

import org.jspecify.annotations.Nullable;

/** The arithmetic operators, with Java's numeric promotion. */
enum Arithmetic {
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE;

  /** Narrowing a wider result gives the same bits as Java's own int and float operators. */
  @Nullable Number apply(Number a, Number b) {
    Precision precision = Precision.of(a, b);
    if (precision == Precision.DOUBLE) {
      return approximate(a.doubleValue(), b.doubleValue());
    }
    if (precision == Precision.FLOAT) {
      return (float) approximate(a.floatValue(), b.floatValue());
    }
    if (this == DIVIDE && b.longValue() == 0) {
      return null;
    }
    long result = exact(a.longValue(), b.longValue());
    if (precision == Precision.INT) {
      return (int) result;
    }
    return result;
  }

  private long exact(long a, long b) {
    return switch (this) {
      case ADD -> a + b;
      case SUBTRACT -> a - b;
      case MULTIPLY -> a * b;
      case DIVIDE -> a / b;
    };
  }

  private double approximate(double a, double b) {
    return switch (this) {
      case ADD -> a + b;
      case SUBTRACT -> a - b;
      case MULTIPLY -> a * b;
      case DIVIDE -> a / b;
    };
  }
}
