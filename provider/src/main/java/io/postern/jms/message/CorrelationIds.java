package io.postern.jms.message;

import io.postern.transport.Utf8;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A correlation id is text. As in IBM MQ, {@code ID:} and hexadecimal digits stand for bytes. */
public final class CorrelationIds {
  private static final String PREFIX = "ID:";

  private CorrelationIds() {}

  public static @Nullable String ofBytes(byte @Nullable [] bytes) {
    return bytes == null ? null : PREFIX + HexFormat.of().formatHex(bytes);
  }

  public static byte @Nullable [] toBytes(@Nullable String id) {
    if (id == null) {
      return null;
    }
    boolean hexadecimal =
        id.startsWith(PREFIX)
            && (id.length() - PREFIX.length()) % 2 == 0
            && id.chars().skip(PREFIX.length()).allMatch(HexFormat::isHexDigit);
    return hexadecimal
        ? HexFormat.of().parseHex(id, PREFIX.length(), id.length())
        : Utf8.encode(id);
  }
}
