package io.postern.manager.selector;

/** The comparison operators, with Java's numeric promotion. */
enum Relation {
  EQUAL,
  UNEQUAL,
  LESS,
  AT_MOST,
  GREATER,
  AT_LEAST;

  /** Whether it compares by order, which only numbers have. */
  boolean isOrdering() {
    return this != EQUAL && this != UNEQUAL;
  }

  /** Values of unlike types stand in no relation, not even {@link #UNEQUAL}. */
  boolean holds(Object left, Object right) {
    if (left instanceof Number a && right instanceof Number b) {
      return switch (Precision.of(a, b)) {
        case DOUBLE -> orders(a.doubleValue(), b.doubleValue());
        case FLOAT -> orders(a.floatValue(), b.floatValue());
        case LONG, INT -> orders(Long.compare(a.longValue(), b.longValue()), 0);
      };
    }
    return !isOrdering()
        && left.getClass() == right.getClass()
        && left.equals(right) == (this == EQUAL);
  }

  private boolean orders(double a, double b) {
    return switch (this) {
      case EQUAL -> a == b;
      case UNEQUAL -> a != b;
      case LESS -> a < b;
      case AT_MOST -> a <= b;
      case GREATER -> a > b;
      case AT_LEAST -> a >= b;
    };
  }
}
