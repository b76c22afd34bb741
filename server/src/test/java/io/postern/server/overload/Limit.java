package io.postern.server.overload;

import jakarta.jms.JMSException;

/** What a run fills up. */
enum Limit {
  HEAP,
  DISK;

  static Limit aimedAtBy(long seed) {
    return seed % 2 == 0 ? DISK : HEAP;
  }

  static Limit namedBy(JMSException refusal) {
    return refusal.getMessage().contains("disk") ? DISK : HEAP;
  }
}
