package io.postern.server.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.postern.transport.message.Ccsids;
import io.postern.transport.message.PropertyNames;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.util.Arrays;

/** The character set and integer byte order of a message. */
record MessageEncoding(Charset charset, ByteOrder order) {
  static final String CHARSET_PROPERTY = PropertyNames.CHARACTER_SET;
  static final String ENCODING_PROPERTY = "JMS_IBM_Encoding";

  /** For a message that states neither. */
  static final MessageEncoding DEFAULT = new MessageEncoding(UTF_8, ByteOrder.BIG_ENDIAN);

  private static final int NORMAL = 273;
  private static final int REVERSED = 546;

  /** Reads a charset's name or CCSID, and an MQENC value. */
  static MessageEncoding of(String charset, String encoding) throws Failure {
    return new MessageEncoding(charset(charset), order(encoding));
  }

  private static Charset charset(String name) throws Failure {
    String remedy = "Fields have fixed widths, so give one based on ASCII or EBCDIC";
    try {
      Charset charset = Charset.forName(Ccsids.toCharsetName(name).toString());
      if (charset.canEncode() && "CIH ".getBytes(charset).length == 4) {
        return charset;
      }
    } catch (IllegalArgumentException unknown) {
      remedy = "This JVM does not know it. EBCDIC needs the module jdk.charsets";
    }
    throw Failure.bridge(
        Failure.BAD_CHARSET, "%s is '%s'. %s".formatted(CHARSET_PROPERTY, name, remedy));
  }

  private static ByteOrder order(String encoding) throws Failure {
    return switch (encoding.matches("\\d{1,9}") ? Integer.parseInt(encoding) & 0xf : 0) {
      case NORMAL & 0xf -> ByteOrder.BIG_ENDIAN;
      case REVERSED & 0xf -> ByteOrder.LITTLE_ENDIAN;
      default ->
          throw Failure.bridge(
              Failure.BAD_ENCODING,
              "%s is '%s'. Give 273 for big-endian integers or 546 for little-endian"
                  .formatted(ENCODING_PROPERTY, encoding));
    };
  }

  /** Refuses text that the charset cannot hold, which would otherwise turn into question marks. */
  byte[] encode(String text) throws Failure {
    if (!charset.newEncoder().canEncode(text)) {
      throw Failure.bridge(
          Failure.BAD_CHARSET,
          "The request has a character that %s cannot hold. Remove it, or send bytes"
              .formatted(charset));
    }
    return text.getBytes(charset);
  }

  int encoding() {
    return order.equals(ByteOrder.BIG_ENDIAN) ? NORMAL : REVERSED;
  }

  /** Text padded with blanks to a width that it does not exceed. */
  byte[] field(String text, int width) {
    return Arrays.copyOf((text + " ".repeat(width)).getBytes(charset), width);
  }

  /** Reads a field, up to any null, without its padding. */
  String text(ByteBuffer from, int offset, int width) {
    String text = charset.decode(from.slice(offset, width)).toString();
    int end = text.indexOf('\0');
    return (end < 0 ? text : text.substring(0, end)).stripTrailing();
  }
}
