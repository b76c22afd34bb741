package io.postern.transport.frame;

import io.netty.buffer.ByteBuf;
import io.postern.transport.Fields;
import io.postern.transport.message.Envelope;
import java.nio.ByteBuffer;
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
      implements ChannelFrame {
    static OpenChannel read(ByteBuf in) {
      return new OpenChannel(
          Fields.readText(in),
          Fields.readText(in),
          Fields.readUuid(in),
          in.readLong(),
          in.readBoolean(),
          in.readBoolean());
    }

    @Override
    public FrameType type() {
      return FrameType.OPEN_CHANNEL;
    }

    @Override
    public void write(ByteBuf out) {
      Fields.writeText(out, channel);
      Fields.writeText(out, manager);
      Fields.writeUuid(out, incarnation);
      out.writeLong(confirmed);
      out.writeBoolean(reset);
      out.writeBoolean(ping);
    }
  }

  /**
   * From the receiver, which has every message up to {@code lastReceived} on disk and accepts no
   * more from an older transport.
   */
  record ChannelOpened(long lastReceived, int batchSize, int maxLength) implements ChannelFrame {
    static ChannelOpened read(ByteBuf in) {
      return new ChannelOpened(in.readLong(), in.readInt(), in.readInt());
    }

    @Override
    public FrameType type() {
      return FrameType.CHANNEL_OPENED;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeLong(lastReceived);
      out.writeInt(batchSize);
      out.writeInt(maxLength);
    }
  }

  /**
   * A message, with the next sequence number.
   *
   * @param sentAtMs the sender's clock, or zero if the message has no deadline or the receiver
   *     speaks version 1
   */
  record Transfer(long sequence, Envelope message, long sentAtMs) implements ChannelFrame {
    /** A smaller difference between the two clocks is taken for time in transit. */
    private static final long TRANSIT_MS = 1000;

    private static final int EXPIRATION_OFFSET = 36;

    public Transfer(long sequence, Envelope message) {
      this(sequence, message, 0);
    }

    /**
     * Moves the message's deadlines to the receiver's clock, so that it keeps the time that it had
     * left. Call it once, on a frame that has just been decoded.
     */
    public void adoptClock(long nowMs) {
      if (sentAtMs != 0 && Math.abs(nowMs - sentAtMs) > TRANSIT_MS) {
        shift(EXPIRATION_OFFSET, message.expiration(), nowMs - sentAtMs);
        shift(EXPIRATION_OFFSET + Long.BYTES, message.deliveryTime(), nowMs - sentAtMs);
      }
    }

    private void shift(int offset, long timeMs, long byMs) {
      if (timeMs > 0) {
        ByteBuffer.wrap(message.bytes())
            .putLong(offset, Math.max(1, timeMs + Math.min(byMs, Long.MAX_VALUE - timeMs)));
      }
    }

    static Transfer read(ByteBuf in, Envelope message) {
      return new Transfer(in.readLong(), message, in.isReadable() ? in.readLong() : 0);
    }

    @Override
    public FrameType type() {
      return FrameType.TRANSFER;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeLong(sequence);
      if (sentAtMs != 0) {
        out.writeLong(sentAtMs);
      }
    }
  }

  /** The receiver has every message up to this sequence number on disk. */
  record Confirm(long lastReceived) implements ChannelFrame {
    static Confirm read(ByteBuf in) {
      return new Confirm(in.readLong());
    }

    @Override
    public FrameType type() {
      return FrameType.CONFIRM;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeLong(lastReceived);
    }
  }
}
