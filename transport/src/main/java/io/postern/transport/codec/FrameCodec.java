package io.postern.transport.codec;

import io.netty.buffer.ByteBuf;
import io.postern.transport.codec.FrameLayouts.Layout;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.FrameType;
import io.postern.transport.message.Envelope;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns frames into bytes and back, by the table in {@link FrameLayouts}. */
public final class FrameCodec {
  private static final @Nullable Layout<?>[] BY_CODE = new Layout<?>[256];
  private static final Map<FrameType, Layout<?>> BY_TYPE = new EnumMap<>(FrameType.class);

  static {
    for (FrameType type : FrameType.values()) {
      Layout<?> layout = FrameLayouts.of(type);
      if (BY_CODE[layout.code()] != null) {
        throw new IllegalStateException("Two frames have the code " + layout.code());
      }
      BY_CODE[layout.code()] = layout;
      BY_TYPE.put(type, layout);
    }
  }

  private FrameCodec() {}

  /** Writes a frame's code and fields, without its message. */
  public static void write(ByteBuf out, Frame frame) {
    Layout<?> layout = Objects.requireNonNull(BY_TYPE.get(frame.type()));
    layout.write(new FieldWriter(out.writeByte(layout.code())), frame);
  }

  /**
   * Reads what {@link #write} wrote. Fields that a later version has appended are skipped.
   *
   * @param message the bytes that followed, which are none for most frames
   * @throws IllegalArgumentException if either is malformed
   */
  public static Frame read(ByteBuf in, byte[] message) {
    Frame frame = readFields(in, message);
    Envelope carried = frame.message();
    if (carried != null) {
      carried.verify();
    }
    return frame;
  }

  /** Reads a frame whose message was skipped, and gives it an empty one. */
  public static Frame readWithoutMessage(ByteBuf in) {
    Frame frame = readFields(in, new byte[0]);
    if (frame.message() == null) {
      throw carriesNoMessage(frame);
    }
    return frame;
  }

  private static Frame readFields(ByteBuf in, byte[] message) {
    try {
      int code = in.readUnsignedByte();
      Layout<?> layout = BY_CODE[code];
      if (layout == null) {
        throw new IllegalArgumentException("unknown frame type " + code);
      }
      Frame frame = layout.reader().apply(new FieldReader(in, message));
      if (frame.message() == null && message.length > 0) {
        throw carriesNoMessage(frame);
      }
      return frame;
    } catch (IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("a frame is cut short or malformed", e);
    }
  }

  private static IllegalArgumentException carriesNoMessage(Frame frame) {
    return new IllegalArgumentException("a " + frame.type() + " frame carries no message");
  }
}
