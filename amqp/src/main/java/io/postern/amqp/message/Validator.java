package io.postern.amqp.message;

import static io.postern.amqp.message.FormatCode.ARRAY;
import static io.postern.amqp.message.FormatCode.BINARY;
import static io.postern.amqp.message.FormatCode.DESCRIBED;
import static io.postern.amqp.message.FormatCode.LIST;
import static io.postern.amqp.message.FormatCode.MAP;
import static io.postern.amqp.message.FormatCode.STRING;
import static io.postern.amqp.message.FormatCode.SYMBOL;
import static io.postern.amqp.message.FormatCode.WIDE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.nio.ByteBuffer;
import java.util.Locale;

/**
 * Checks encoded values without decoding them, in time that is linear in their length and with no
 * memory. A library's decoder would build every value, to any depth and as many as a count claims.
 */
final class Validator {
  static final int MAX_DEPTH = 100;

  /** An array of nulls takes no bytes for its elements, but would fill its receiver's heap. */
  static final int MAX_EMPTY_ELEMENTS = 65_536;

  private static final long HIGH_BITS = 0x8080_8080_8080_8080L;

  private final byte[] bytes;
  private int position;
  private long emptyElements;

  Validator(byte[] bytes) {
    this.bytes = bytes;
  }

  static Refusal malformed(String cause) {
    return Reason.PROTOCOL_ERROR.because("The AMQP message is malformed: " + cause);
  }

  static boolean isUtf8(byte[] bytes, int from, int to) {
    ByteBuffer words = ByteBuffer.wrap(bytes);
    int ascii = from;
    while (ascii <= to - Long.BYTES && (words.getLong(ascii) & HIGH_BITS) == 0) {
      ascii += Long.BYTES;
    }
    while (ascii < to && bytes[ascii] >= 0) {
      ascii++;
    }
    return ascii == to
        || ByteBufUtil.isText(Unpooled.wrappedBuffer(bytes), ascii, to - ascii, UTF_8);
  }

  /** Checks the value that begins at an offset, and must end by a limit. */
  Value check(int offset, int limit) {
    position = offset;
    value(limit, 0);
    return new Value(bytes, offset);
  }

  private void value(int limit, int depth) {
    content(constructor(limit, depth), limit, depth);
  }

  /** Passes any descriptors, and returns the format code. */
  private int constructor(int limit, int depth) {
    if (depth > MAX_DEPTH) {
      throw Reason.PROTOCOL_ERROR.because(
          "The AMQP message nests values more than %s deep. Send them as binary data"
              .formatted(MAX_DEPTH));
    }
    int code = (int) unsigned(1, limit);
    if (code != DESCRIBED) {
      return code;
    }
    value(limit, depth + 1);
    return constructor(limit, depth + 1);
  }

  private void content(int code, int limit, int depth) {
    int width = FormatCode.fixedWidth(code);
    if (width >= 0) {
      position = end(width, limit);
      return;
    }
    int type = FormatCode.typeOf(code);
    boolean text = type == STRING || type == SYMBOL;
    if (!text && type != BINARY && type != LIST && type != MAP && type != ARRAY) {
      throw malformed(
          String.format(Locale.ROOT, "0x%02x, before byte %s, is no format code", code, position));
    }
    int sizeWidth = (code & WIDE) == 0 ? 1 : Integer.BYTES;
    int end = end(unsigned(sizeWidth, limit), limit);
    if (text && !isUtf8(bytes, position, end)) {
      throw malformed("the text at byte %s is not UTF-8".formatted(position));
    } else if (text || type == BINARY) {
      position = end;
    } else if (type == ARRAY) {
      elements(unsigned(sizeWidth, end), end, depth + 1);
    } else {
      items(unsigned(sizeWidth, end), type == MAP, end, depth + 1);
    }
    if (position != end) {
      throw malformed("a size and a count disagree at byte %s".formatted(position));
    }
  }

  private void items(long count, boolean paired, int end, int depth) {
    if (paired && count % 2 != 0) {
      throw malformed("the map at byte %s has a key with no value".formatted(position));
    }
    for (long i = 0; i < count; i++) {
      value(end, depth);
    }
  }

  private void elements(long count, int end, int depth) {
    if (count == 0 && position == end) {
      return; // Some clients leave the constructor out of an empty array.
    }
    int code = constructor(end, depth);
    int width = FormatCode.fixedWidth(code);
    if (width < 0) {
      for (long i = 0; i < count; i++) {
        content(code, end, depth);
      }
      return;
    }
    position = end(count * width, end);
    emptyElements += width == 0 ? count : 0;
    if (emptyElements > MAX_EMPTY_ELEMENTS) {
      throw Reason.PROTOCOL_ERROR.because(
          "The arrays of the AMQP message claim more than %s elements that take no bytes"
              .formatted(MAX_EMPTY_ELEMENTS));
    }
  }

  private long unsigned(int width, int limit) {
    int from = position;
    position = end(width, limit);
    return Value.unsigned(bytes, from, width);
  }

  private int end(long length, int limit) {
    if (length > limit - position) {
      throw malformed(
          "a value at byte %s needs %s bytes, and has %s"
              .formatted(position, length, limit - position));
    }
    return position + (int) length;
  }
}
