package io.postern.manager.selector;

/** The type to which Java promotes two numbers before it compares or combines them. */
enum Precision {
  INT,
  LONG,
  FLOAT,
  DOUBLE;

  static Precision of(Number a, Number b) {
    if (a instanceof Double || b instanceof Double) {
      return DOUBLE;
    }
    if (a instanceof Float || b instanceof Float) {
      return FLOAT;
    }
    return a instanceof Long || b instanceof Long ? LONG : INT;
  }
}
