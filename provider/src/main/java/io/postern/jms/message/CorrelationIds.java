package io.postern.jms.message;

import io.postern.transport.Utf8;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A correlation id is text. As in IBM MQ, {@code ID:} and hexadecimal digits stand for bytes. */
public final class CorrelationIds {
  private static final String PREFIX = "ID:";

  /** How a binary id from an AMQP sender begins. */
  private static final String AMQP_PREFIX = "ID:AMQP_BINARY:";

  private CorrelationIds() {}

  public static @Nullable String ofBytes(byte @Nullable [] bytes) {
    return bytes == null ? null : PREFIX + HexFormat.of().formatHex(bytes);
  }

  public static byte @Nullable [] toBytes(@Nullable String id) {
    if (id == null) {
      return null;
    }
    String prefix = id.startsWith(AMQP_PREFIX) ? AMQP_PREFIX : PREFIX;
    boolean hexadecimal =
        id.startsWith(prefix)
            && (id.length() - prefix.length()) % 2 == 0
            && id.chars().skip(prefix.length()).allMatch(HexFormat::isHexDigit);
    return hexadecimal
        ? HexFormat.of().parseHex(id, prefix.length(), id.length())
        : Utf8.encode(id);
  }
}
