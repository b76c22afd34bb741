package io.postern.amqp.message;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Message ids and correlation ids. AMQP's have four types and JMS's are text, so the text names the
 * type, in the way of the AMQP JMS mapping. An id that is sent back in a reply regains its type.
 */
final class Ids {
  private static final String JMS = "ID:";
  private static final String UUID_ID = "ID:AMQP_UUID:";
  private static final String ULONG_ID = "ID:AMQP_ULONG:";
  private static final String BINARY_ID = "ID:AMQP_BINARY:";
  private static final String STRING_ID = "ID:AMQP_STRING:";
  private static final String BARE_ID = "ID:AMQP_NO_PREFIX:";
  private static final List<String> TYPED =
      List.of(UUID_ID, ULONG_ID, BINARY_ID, STRING_ID, BARE_ID);
  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  private Ids() {}

  /** A {@code JMSMessageID}, which must begin with {@code ID:}. */
  static @Nullable String toMessageId(Value id) {
    String text = toCorrelationId(id);
    return text == null || text.startsWith(JMS) ? text : BARE_ID + text;
  }

  static @Nullable String toCorrelationId(Value id) {
    return switch (id.type()) {
      case FormatCode.NULL -> null;
      case FormatCode.STRING -> escaped(id.text());
      case FormatCode.UUID -> UUID_ID + id.uuid();
      case FormatCode.ULONG -> ULONG_ID + Long.toUnsignedString(id.number());
      default -> BINARY_ID + hex(id.content());
    };
  }

  private static String escaped(String text) {
    for (String prefix : TYPED) {
      if (text.startsWith(prefix)) {
        return STRING_ID + text;
      }
    }
    return text;
  }

  private static String hex(ByteBuffer content) {
    byte[] bytes = new byte[content.remaining()];
    content.get(bytes);
    return HEX.formatHex(bytes);
  }

  /** Writes a JMS id as the type that it names, or else as the string that it is. */
  static void write(ByteBuf out, @Nullable String id) {
    try {
      if (id == null || !writeTyped(out, id)) {
        ValueWriter.text(out, FormatCode.STRING, id);
      }
    } catch (IllegalArgumentException notOfThatType) {
      ValueWriter.text(out, FormatCode.STRING, id);
    }
  }

  private static boolean writeTyped(ByteBuf out, String id) {
    String prefix = id.substring(0, id.indexOf(':', JMS.length()) + 1);
    String rest = id.substring(prefix.length());
    switch (prefix) {
      case UUID_ID -> ValueWriter.uuid(out, UUID.fromString(rest));
      case ULONG_ID -> ValueWriter.number(out, FormatCode.ULONG, Long.parseUnsignedLong(rest));
      case BINARY_ID ->
          ValueWriter.sized(out, FormatCode.BINARY, ByteBuffer.wrap(HEX.parseHex(rest)));
      case STRING_ID, BARE_ID -> ValueWriter.text(out, FormatCode.STRING, rest);
      default -> {
        return false;
      }
    }
    return true;
  }
}
