package io.postern.manager.queue;

import io.postern.transport.message.Envelope;

/** Handles a message that leaves its queue without being consumed. */
public interface UndeliveredHandler {
  /** Makes the report that the sender of an expired message may have asked for. */
  void expired(Envelope message);

  /** Copies a poison message to its backout or dead-letter queue, and says if either took it. */
  boolean backOut(Envelope message, LocalQueue from);
}
