package io.postern.manager.state;

import io.postern.transport.message.Envelope;
import org.jspecify.annotations.Nullable;

/**
 * What the rest of the queue manager may know of a queued message. It names the message by its
 * <i>slot</i>, an int that is valid until the message is removed, so that asking allocates nothing.
 */
public interface QueuedMessages {
  /** The slot of no message. */
  int NONE = -1;

  /** The most heap that a message takes without its content. */
  int MAX_BYTES = Slots.PLAIN_BYTES + Integer.BYTES + 2 * Long.BYTES;

  /** The length of the whole encoded message. */
  int size(int slot);

  /** Orders the messages of a queue. Positions do not, because reclaiming moves records. */
  long sequence(int slot);

  /** When it expires, or zero for never. */
  long expiration(int slot);

  /** Whether it survives a restart. */
  boolean isDurable(int slot);

  /** Whether its sender asked for reports. If so, its content is in memory while it is held. */
  boolean wantsReport(int slot);

  /** The heap that it needs from its delivery until it is settled. */
  long bytesWhileHeld(int slot);

  /** The whole message, with its descriptor and properties, if it is in memory. */
  @Nullable Envelope body(int slot);
}
