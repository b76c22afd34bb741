package io.postern.manager.queue;

import io.postern.transport.message.Envelope;
import org.jspecify.annotations.Nullable;

/** Receives a queue's events. It is called synchronously, in the middle of the change. */
public interface QueueListener {
  /** A new message is there to be read. Its content is given if that is in memory. */
  default void arrived(int priority, @Nullable Envelope message) {}

  /** A delivered message has been requeued. */
  default void returned() {}

  /** A message is about to be removed. */
  default void removed(int slot) {}

  /** A consumer was attached or detached. */
  default void consumersChanged() {}
}
