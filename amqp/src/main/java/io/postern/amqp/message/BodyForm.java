package io.postern.amqp.message;

import io.postern.transport.message.BodyType;

/** How a body is framed in AMQP. The order is part of the message format. */
enum BodyForm {
  /** No section. */
  ABSENT,
  /** An amqp-value that is null. */
  NULL,
  /** One data section. */
  DATA,
  /** Several data sections, whose lengths are the body's notes. */
  SPLIT_DATA,
  /** An amqp-value that is a string. */
  STRING,
  /** An amqp-value that is a binary. */
  BINARY,
  /** An amqp-value that is a map of simple values. The notes say which were widened. */
  MAP,
  /** An amqp-value that is a list of simple values, with such notes. */
  LIST,
  /** One amqp-sequence of simple values, with such notes. */
  SEQUENCE,
  /** Anything else. The stored body is the sections themselves. */
  ENCODED;

  /** The form that the AMQP JMS mapping gives a kind of message. */
  static BodyForm of(BodyType type, boolean hasBody) {
    return switch (type) {
      case NONE -> NULL;
      case TEXT -> hasBody ? STRING : NULL;
      case BYTES -> DATA;
      case MAP -> MAP;
      case STREAM -> SEQUENCE;
      case OBJECT -> hasBody ? DATA : ABSENT;
    };
  }
}
