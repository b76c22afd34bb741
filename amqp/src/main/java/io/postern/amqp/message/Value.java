package io.postern.amqp.message;

import static io.postern.amqp.message.FormatCode.DESCRIBED;
import static io.postern.amqp.message.FormatCode.WIDE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;

/** A view of one encoded AMQP value, which has passed the {@link Validator}. */
final class Value {
  /** Also stands for a section or a field that was left out. */
  static final Value NULL = new Value(new byte[] {FormatCode.NULL}, 0);

  private final byte[] bytes;
  private final int offset;

  Value(byte[] bytes, int offset) {
    this.bytes = bytes;
    this.offset = offset;
  }

  static long unsigned(byte[] bytes, int from, int width) {
    long number = 0;
    for (int i = 0; i < width; i++) {
      number = (number << Byte.SIZE) | (bytes[from + i] & 0xff);
    }
    return number;
  }

  /** Its type, as {@link FormatCode#typeOf} gives it. */
  int type() {
    return FormatCode.typeOf(code());
  }

  boolean isNull() {
    return code() == FormatCode.NULL;
  }

  boolean isText() {
    return type() == FormatCode.STRING || type() == FormatCode.SYMBOL;
  }

  /** Whether it is an integer of any width, or a timestamp. */
  boolean isInteger() {
    return switch (type()) {
      case FormatCode.BYTE, FormatCode.SHORT, FormatCode.INT, FormatCode.LONG -> true;
      case FormatCode.UBYTE, FormatCode.USHORT, FormatCode.UINT, FormatCode.ULONG -> true;
      default -> type() == FormatCode.TIMESTAMP;
    };
  }

  private int code() {
    return bytes[offset] & 0xff;
  }

  private int sizeWidth() {
    return (code() & WIDE) == 0 ? 1 : Integer.BYTES;
  }

  int start() {
    return offset;
  }

  int end() {
    if (code() == DESCRIBED) {
      return descriptor().next().end();
    }
    int width = FormatCode.fixedWidth(code());
    return width >= 0 ? offset + 1 + width : contentStart() + contentLength();
  }

  /** The value that follows it, which must exist before it is read. */
  Value next() {
    return new Value(bytes, end());
  }

  /** Of a described value: its descriptor, whose {@link #next} is the value itself. */
  Value descriptor() {
    return new Value(bytes, offset + 1);
  }

  /** The bits of a value of up to eight bytes, with the sign of a signed integer. Zero for null. */
  long number() {
    int code = code();
    long bits = unsigned(bytes, offset + 1, FormatCode.fixedWidth(code));
    return switch (code) {
      case FormatCode.TRUE -> 1;
      case FormatCode.BYTE, FormatCode.SMALL_INT, FormatCode.SMALL_LONG -> (byte) bits;
      case FormatCode.SHORT -> (short) bits;
      case FormatCode.INT -> (int) bits;
      default -> bits;
    };
  }

  UUID uuid() {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    return new UUID(in.getLong(offset + 1), in.getLong(offset + 1 + Long.BYTES));
  }

  private int contentStart() {
    return offset + 1 + sizeWidth();
  }

  int contentLength() {
    return (int) unsigned(bytes, offset + 1, sizeWidth());
  }

  /** A view of the bytes of a binary, a string or a symbol. */
  ByteBuffer content() {
    return ByteBuffer.wrap(bytes, contentStart(), contentLength());
  }

  String text() {
    return new String(bytes, contentStart(), contentLength(), UTF_8);
  }

  boolean isText(byte[] wanted) {
    return isText() && Arrays.equals(bytes, contentStart(), end(), wanted, 0, wanted.length);
  }

  /** How many items a list or a map has, with keys and values counted apart. Zero for null. */
  int count() {
    return code() == FormatCode.LIST0 || isNull()
        ? 0
        : (int) unsigned(bytes, contentStart(), sizeWidth());
  }

  /** The first item of a list or a map, which must exist before it is read. */
  Value first() {
    return new Value(bytes, contentStart() + sizeWidth());
  }

  /** So many fields of a list, with null for those that it leaves out. */
  Value[] fields(int wanted) {
    Value[] fields = new Value[wanted];
    int count = count();
    for (int i = 0; i < wanted; i++) {
      fields[i] = i >= count ? NULL : i == 0 ? first() : fields[i - 1].next();
    }
    return fields;
  }

  /** What a map holds under a symbol or a string. */
  Value get(byte[] wanted) {
    Value key = first();
    for (int left = count(); left > 0; left -= 2) {
      Value value = key.next();
      if (key.isText(wanted)) {
        return value;
      }
      key = value.next();
    }
    return NULL;
  }

  /** Writes it as it was encoded. */
  void copyTo(ByteBuf out) {
    out.writeBytes(bytes, offset, end() - offset);
  }
}
