package io.postern.transport.link;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.handler.codec.DecoderException;
import io.postern.transport.frame.Frame;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decodes what a channel reads, and stops its reading while a long message waits for memory. The
 * channel's event loop owns it, except that a {@link Loan} passes {@link #read} to its borrower.
 */
final class FrameReader {
  private final Channel channel;
  private final Valve valve;
  private final Consumer<Frame> sink;
  private final FrameDecoder decoder = new FrameDecoder(this::decoded);
  private final StallWatch stall;
  private boolean extending;
  private boolean closed;

  /** The length of the arriving message if it has a share of {@link LongBuffers}, or else zero. */
  private int sharedBytes;

  FrameReader(Channel channel, Valve valve, Consumer<Frame> sink) {
    this.channel = channel;
    this.valve = valve;
    this.sink = sink;
    stall =
        new StallWatch(
            channel, decoder::arrivedBytes, () -> LongBuffers.isWanted() && !valve.isShut());
  }

  /** Lifts the limit that holds for strangers. Any thread may call it. */
  void establish() {
    decoder.establish();
  }

  /** Passes on the frames that these bytes complete. Bad input fails the channel. */
  void read(ByteBuf bytes) {
    try {
      decoder.decode(bytes);
    } catch (RuntimeException e) {
      refuse(e);
    }
  }

  private void refuse(RuntimeException cause) {
    channel.pipeline().fireExceptionCaught(new DecoderException(cause));
  }

  private void decoded(Frame frame) {
    sink.accept(frame);
    if (sharedBytes > 0) {
      stall.stop();
      // A listener that pauses is still working on the message.
      int length = sharedBytes;
      sharedBytes = 0;
      valve.whenOpen(() -> LongBuffers.release(length));
    }
  }

  /** Whether a long message is arriving, which only the event loop can see to. */
  boolean isInLongMessage() {
    return sharedBytes > 0 || decoder.needsRoom();
  }

  /** Finds room for a long message, if one needs it. */
  void makeRoom() {
    if (extending || closed || !decoder.needsRoom()) {
      return;
    }
    extending = true;
    valve.shut(true);
    int length = decoder.length();
    LongBuffers.extend(decoder.start(), length)
        .whenComplete(
            (longer, error) -> {
              if (!Sockets.runOn(channel, () -> extended(longer, length))) {
                LongBuffers.release(length);
              }
            });
  }

  private void extended(byte @Nullable [] longer, int length) {
    if (closed) {
      LongBuffers.release(length);
    } else if (longer == null) {
      LongBuffers.release(length);
      refuse(
          new IllegalArgumentException(
              "a message of " + length + " bytes does not fit in the heap; enlarge that"));
    } else {
      extending = false;
      sharedBytes = length;
      stall.start();
      decoder.extendTo(longer);
      valve.shut(false);
    }
  }

  void close() {
    closed = true;
    stall.stop();
    LongBuffers.release(sharedBytes);
    sharedBytes = 0;
  }
}
