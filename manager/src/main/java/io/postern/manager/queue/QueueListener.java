package io.postern.manager.queue;

import io.postern.transport.message.Envelope;
import org.jspecify.annotations.Nullable;

/** Hears what happens on a queue, in the middle of whatever made it happen. */
public interface QueueListener {
  /** A new message is there to be read. Its content is given if that is in memory. */
  default void arrived(int slot, @Nullable Envelope message) {}

  /** A message that was taken is there to be read again. */
  default void returned() {}

  /** A message is about to be removed. */
  default void removed(int slot) {}

  /** A reader that takes messages came or went. */
  default void consumersChanged() {}
}
