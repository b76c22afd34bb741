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

  /** The heap of a delivery in flight: its entries in two lists, and the record that ends it. */
  int DELIVERY_BYTES = 100;

  /** The length of the whole encoded message. */
  int size(int slot);

  /** Orders the messages of a queue. Positions do not, because reclaiming moves records. */
  long sequence(int slot);

  /** When it expires, or zero for never. */
  long expiration(int slot);

  /** Whether it survives a restart. */
  boolean isDurable(int slot);

  /** Whether its sender asked for reports. */
  boolean wantsReport(int slot);

  /** The whole message, with its descriptor and properties, if it is in memory. */
  @Nullable Envelope body(int slot);
}
