package io.postern.jms.session;

import jakarta.jms.IllegalStateException;
import java.util.Locale;

/** Which kinds of destination a connection or session was made for. */
public enum MessagingDomain {
  BOTH,
  QUEUES,
  TOPICS;

  /** Throws if a method that belongs to one kind is called on an object made for the other. */
  void require(MessagingDomain needed) throws IllegalStateException {
    if (this != BOTH && this != needed) {
      throw new IllegalStateException(
          "This method is for %s, and the object is for %s. Use createConnection and createSession"
              .formatted(needed.name().toLowerCase(Locale.ROOT), name().toLowerCase(Locale.ROOT)));
    }
  }
}
