package io.postern.amqp.message;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The values that both JMS and AMQP can hold. A type that JMS lacks is widened to one that it has,
 * and is restored from its format code: an unsigned number or a timestamp to a signed number, and a
 * symbol or a UUID to a string.
 */
final class SimpleValues {
  private SimpleValues() {}

  /** Whether a JMS map or stream can hold it. */
  static boolean isSimple(Value value) {
    return switch (value.type()) {
      case FormatCode.DESCRIBED, FormatCode.LIST, FormatCode.MAP, FormatCode.ARRAY -> false;
      case FormatCode.DECIMAL32, FormatCode.DECIMAL64, FormatCode.DECIMAL128 -> false;
      case FormatCode.CHAR -> value.number() <= Character.MAX_VALUE;
      case FormatCode.ULONG -> value.number() >= 0;
      default -> true;
    };
  }

  /** Whether a simple value changes its type in JMS. */
  static boolean isWidened(Value value) {
    int type = value.type();
    return isWidenedNumber(type) || type == FormatCode.UUID || type == FormatCode.SYMBOL;
  }

  private static boolean isWidenedNumber(int type) {
    return switch (type) {
      case FormatCode.UBYTE, FormatCode.USHORT, FormatCode.UINT, FormatCode.ULONG -> true;
      default -> type == FormatCode.TIMESTAMP;
    };
  }

  /** A simple value other than a binary, as JMS shows it. */
  static @Nullable Object toJms(Value value) {
    return switch (value.type()) {
      case FormatCode.NULL -> null;
      case FormatCode.STRING, FormatCode.SYMBOL -> value.text();
      case FormatCode.UUID -> value.uuid().toString();
      case FormatCode.BOOLEAN -> value.number() != 0;
      case FormatCode.BYTE -> (byte) value.number();
      case FormatCode.SHORT, FormatCode.UBYTE -> (short) value.number();
      case FormatCode.INT, FormatCode.USHORT -> (int) value.number();
      case FormatCode.CHAR -> (char) value.number();
      case FormatCode.FLOAT -> Float.intBitsToFloat((int) value.number());
      case FormatCode.DOUBLE -> Double.longBitsToDouble(value.number());
      default -> value.number();
    };
  }

  /** Writes a JMS value as the AMQP type of the same name. */
  static void write(ByteBuf out, @Nullable Object value) {
    if (value instanceof Integer number) {
      ValueWriter.number(out, FormatCode.INT, number);
    } else if (value instanceof Long number) {
      ValueWriter.number(out, FormatCode.LONG, number);
    } else if (value instanceof Boolean truth) {
      out.writeByte(truth ? FormatCode.TRUE : FormatCode.FALSE);
    } else if (value instanceof Double number) {
      ValueWriter.number(out, FormatCode.DOUBLE, Double.doubleToRawLongBits(number));
    } else if (value instanceof Float number) {
      ValueWriter.number(out, FormatCode.FLOAT, Float.floatToRawIntBits(number));
    } else if (value instanceof Short number) {
      ValueWriter.number(out, FormatCode.SHORT, number);
    } else if (value instanceof Byte number) {
      ValueWriter.number(out, FormatCode.BYTE, number);
    } else if (value instanceof Character letter) {
      ValueWriter.number(out, FormatCode.CHAR, letter);
    } else if (value instanceof byte[] bytes) {
      ValueWriter.sized(out, FormatCode.BINARY, ByteBuffer.wrap(bytes));
    } else {
      ValueWriter.text(out, FormatCode.STRING, (String) value);
    }
  }

  /**
   * Writes a widened value as the type that it had.
   *
   * @throws IllegalArgumentException if it cannot have had that type
   */
  static void restore(ByteBuf out, int type, @Nullable Object value) {
    if (type == FormatCode.UUID && value instanceof String text) {
      ValueWriter.uuid(out, UUID.fromString(text));
    } else if (value instanceof Number number && isWidenedNumber(type)) {
      ValueWriter.number(out, type, number.longValue());
    } else {
      throw new IllegalArgumentException("a value was not widened from type " + type);
    }
  }
}
