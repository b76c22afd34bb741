package io.postern.server.bridge;

/** A request's place in its unit of work: the UOWControl of its MQCIH. */
enum UowControl {
  ONLY(273),
  FIRST(17),
  MIDDLE(16),
  LAST(272),
  COMMIT(256),
  BACKOUT(4352);

  final int code;

  UowControl(int code) {
    this.code = code;
  }

  static UowControl of(int code) throws Failure {
    for (UowControl control : values()) {
      if (control.code == code) {
        return control;
      }
    }
    throw Failure.bridge(
        Failure.BAD_ORDER,
        "The MQCIH has UOWControl " + code + ". Give 273, 17, 16, 272, 256 or 4352");
  }

  boolean begins() {
    return this == ONLY || this == FIRST;
  }

  boolean runs() {
    return this != COMMIT && this != BACKOUT;
  }

  boolean ends() {
    return this != FIRST && this != MIDDLE;
  }
}
