package io.postern.manager.state;

import io.postern.transport.message.Envelope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A decision, as the journal keeps it. Replay consults no clock, selector or setting.
 *
 * <p>Records name a queued message by its slot. A slot is given out again only after its {@link
 * Removed}, and segments are discarded oldest first, so a record whose message was stored in a
 * discarded segment always meets an empty slot and does nothing.
 *
 * <p>New state that is not a message's needs only a {@link Register}. For a new record, see
 * "Changing the format" in docs/records.md.
 */
public sealed interface JournalRecord {
  /**
   * One message for any number of queues. For a slot that is taken, it is a copy made so that an
   * older segment can go, and only the position changes.
   *
   * @param message in replay, only its descriptor
   * @param size the length of the whole encoded message
   * @param fragments where the message is, if not in this record
   */
  record Stored(
      List<Placement> placements, Envelope message, int size, @Nullable Fragments fragments)
      implements JournalRecord {
    public Stored(List<Placement> placements, Envelope message) {
      this(placements, message, message.size(), null);
    }
  }

  /**
   * The record's body is a part of a long message, from {@link Log#writeFragment}. It means nothing
   * until a {@link Stored} or a {@link Moved} names its position.
   */
  record Fragment() implements JournalRecord {}

  /**
   * Some of a long message's fragments have been copied, so that an older segment can go.
   *
   * @param storedAt the position of the message's {@link Stored}
   * @param index that of the first fragment that was copied; the others follow it
   * @param positions those of the copies
   */
  record Moved(long storedAt, int index, long[] positions, int[] slots) implements JournalRecord {}

  /** The message is gone: consumed, expired, moved or purged. */
  record Removed(int slot) implements JournalRecord {}

  /** The message is on its way to a consumer, so after a crash it may have been seen. */
  record Delivered(int slot) implements JournalRecord {}

  /** The message came back from a consumer. */
  record Returned(int slot, int backouts, boolean possiblyDelivered) implements JournalRecord {}

  /** The message's delivery delay has elapsed, and it joins the tail of its queue. */
  record DelayElapsed(int slot, long sequence) implements JournalRecord {}

  /** An entry of a {@link Register} has this value. */
  record Registered(String register, String key, byte[] value) implements JournalRecord {}

  /** An entry of a {@link Register} is gone. */
  record Erased(String register, String key) implements JournalRecord {}

  /**
   * A message's entry on one queue.
   *
   * @param flags those of {@link Slots} that are kept on disk
   */
  record Placement(int slot, int queue, long sequence, int backouts, int flags) {
    public Placement onQueue(int other) {
      return new Placement(slot, other, sequence, backouts, flags);
    }

    public boolean possiblyDelivered() {
      return (flags & Slots.POSSIBLY_DELIVERED) != 0;
    }
  }
}
