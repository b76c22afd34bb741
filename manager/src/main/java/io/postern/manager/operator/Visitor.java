package io.postern.manager.operator;

import io.postern.manager.queue.MessageKey;
import io.postern.transport.message.Envelope;
import org.jspecify.annotations.Nullable;

/** What a {@link Walk} does with each selected message. Owned by the core's thread. */
interface Visitor {
  /** What follows a visit. */
  enum Next {
    GO_ON,
    STOP,
    /** The visitor runs the task that it was given, in a later turn. */
    WAIT
  }

  /** False spares the reads, unless the selection needs them. */
  boolean needsContent();

  /**
   * Visits a message that is on its queue now.
   *
   * @param message null only if the visitor needs no content
   */
  Next visit(MessageKey key, @Nullable Envelope message, Runnable resume);
}
