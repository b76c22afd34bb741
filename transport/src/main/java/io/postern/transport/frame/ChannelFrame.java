package io.postern.transport.frame;

import io.postern.transport.message.Envelope;
import java.util.UUID;

/**
 * The frames of a message channel. They follow the same handshake as a client's, and a transport
 * carries one channel.
 */
public sealed interface ChannelFrame extends Frame {

  /**
   * From the sender, which names itself. The answer is {@link ChannelOpened} or a refusal.
   *
   * @param confirmed the last sequence number that the sender knows the receiver to have
   * @param reset whether the receiver must adopt that number in place of its own
   * @param ping whether this only tests the connection, and changes nothing
   */
  record OpenChannel(
      String channel, String manager, UUID incarnation, long confirmed, boolean reset, boolean ping)
      implements ChannelFrame {}

  /**
   * From the receiver, which has every message up to {@code lastReceived} on disk and accepts no
   * more from an older transport.
   */
  record ChannelOpened(long lastReceived, int batchSize, int maxLength) implements ChannelFrame {}

  /**
   * A message, with the next sequence number.
   *
   * @param sentAtMs the sender's clock, or zero if the message has no deadline or the receiver
   *     speaks version 1
   */
  record Transfer(long sequence, Envelope message, long sentAtMs) implements ChannelFrame {
    /** A smaller difference between the two clocks is taken for time in transit. */
    private static final long TRANSIT_MS = 1000;

    public Transfer(long sequence, Envelope message) {
      this(sequence, message, 0);
    }

    /**
     * Moves the message's deadlines to the receiver's clock, so that it keeps the time that it had
     * left. Call it once, on a frame that has just been decoded.
     */
    public void adoptClock(long nowMs) {
      if (sentAtMs != 0 && Math.abs(nowMs - sentAtMs) > TRANSIT_MS) {
        message.shiftDeadlines(nowMs - sentAtMs);
      }
    }
  }

  /** The receiver has every message up to this sequence number on disk. */
  record Confirm(long lastReceived) implements ChannelFrame {}
}
