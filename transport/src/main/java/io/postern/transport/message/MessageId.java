package io.postern.transport.message;

import io.netty.buffer.ByteBuf;
import java.util.HexFormat;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A 24-byte message id: 16 bytes that identify the sender, and an 8-byte counter. */
public record MessageId(long high, long low, long count) {
  public static final int BYTES = 24;

  private static final String PREFIX = "ID:";
  private static final int DIGITS = 16;
  private static final int TEXT_LENGTH = PREFIX.length() + 3 * DIGITS;

  public static MessageId of(UUID sender, long count) {
    return new MessageId(sender.getMostSignificantBits(), sender.getLeastSignificantBits(), count);
  }

  /** Reads the form that {@link #toString} gives, or returns null if the text has another. */
  public static @Nullable MessageId parse(String text) {
    if (text.length() != TEXT_LENGTH
        || !text.startsWith(PREFIX)
        || !text.chars().skip(PREFIX.length()).allMatch(HexFormat::isHexDigit)) {
      return null;
    }
    return new MessageId(word(text, 0), word(text, 1), word(text, 2));
  }

  private static long word(String text, int index) {
    int from = PREFIX.length() + index * DIGITS;
    return HexFormat.fromHexDigitsToLong(text, from, from + DIGITS);
  }

  public void write(ByteBuf out) {
    out.writeLong(high).writeLong(low).writeLong(count);
  }

  /** {@code ID:} and 48 hexadecimal digits. */
  @Override
  public String toString() {
    HexFormat hex = HexFormat.of();
    return PREFIX + hex.toHexDigits(high) + hex.toHexDigits(low) + hex.toHexDigits(count);
  }
}
