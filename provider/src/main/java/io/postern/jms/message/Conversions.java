package io.postern.jms.message;

import jakarta.jms.MessageFormatException;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The specification's tables of which type may be read as which, for properties, maps and streams.
 */
public final class Conversions {
  private Conversions() {}

  public static boolean toBoolean(@Nullable Object value) throws MessageFormatException {
    return value instanceof Boolean truth ? truth : Boolean.parseBoolean(text(value, "boolean"));
  }

  public static byte toByte(@Nullable Object value) throws MessageFormatException {
    return value instanceof Byte number ? number : Byte.parseByte(text(value, "byte"));
  }

  public static short toShort(@Nullable Object value) throws MessageFormatException {
    return value instanceof Short || value instanceof Byte
        ? ((Number) value).shortValue()
        : Short.parseShort(text(value, "short"));
  }

  public static int toInt(@Nullable Object value) throws MessageFormatException {
    return value instanceof Integer || value instanceof Short || value instanceof Byte
        ? ((Number) value).intValue()
        : Integer.parseInt(text(value, "int"));
  }

  public static long toLong(@Nullable Object value) throws MessageFormatException {
    return value instanceof Number number && !(value instanceof Float || value instanceof Double)
        ? number.longValue()
        : Long.parseLong(text(value, "long"));
  }

  public static float toFloat(@Nullable Object value) throws MessageFormatException {
    return value instanceof Float number ? number : Float.parseFloat(text(present(value), "float"));
  }

  public static double toDouble(@Nullable Object value) throws MessageFormatException {
    return value instanceof Double || value instanceof Float
        ? ((Number) value).doubleValue()
        : Double.parseDouble(text(present(value), "double"));
  }

  static char toChar(@Nullable Object value) throws MessageFormatException {
    if (present(value) instanceof Character letter) {
      return letter;
    }
    throw unreadable(value, "char");
  }

  static @Nullable String toText(@Nullable Object value) throws MessageFormatException {
    if (value instanceof byte[]) {
      throw unreadable(value, "String");
    }
    return value == null ? null : value.toString();
  }

  static byte @Nullable [] toBytes(@Nullable Object value) throws MessageFormatException {
    if (value != null && !(value instanceof byte[])) {
      throw unreadable(value, "byte[]");
    }
    return (byte[]) value;
  }

  /** Checks the name of a property or of a map's entry. */
  public static String name(@Nullable String name) {
    if (name == null || name.isEmpty()) {
      throw new IllegalArgumentException("A name in a message cannot be null or empty");
    }
    return name;
  }

  /** Checks that a value can be a property. */
  public static @Nullable Object property(@Nullable Object value) throws MessageFormatException {
    if (value == null
        || value instanceof String
        || value instanceof Integer
        || value instanceof Long
        || value instanceof Boolean
        || value instanceof Double
        || value instanceof Float
        || value instanceof Short
        || value instanceof Byte) {
      return value;
    }
    throw new MessageFormatException(
        "A " + value.getClass().getName() + " cannot go here. Use a boxed primitive or a String");
  }

  /** Checks that a value can be in a map or a stream, and copies it if it could be changed. */
  static @Nullable Object item(@Nullable Object value) throws MessageFormatException {
    if (value instanceof byte[] bytes) {
      return bytes.clone();
    }
    return value instanceof Character ? value : property(value);
  }

  static byte[] slice(byte[] bytes, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    return Arrays.copyOfRange(bytes, offset, offset + length);
  }

  private static Object present(@Nullable Object value) {
    return Objects.requireNonNull(value, "The value is missing or null");
  }

  /** Allows null: the specification wants the result of passing null to the type's parser. */
  private static @Nullable String text(@Nullable Object value, String wanted)
      throws MessageFormatException {
    if (value != null && !(value instanceof String)) {
      throw unreadable(value, wanted);
    }
    return (String) value;
  }

  private static MessageFormatException unreadable(@Nullable Object value, String wanted) {
    String type = present(value).getClass().getSimpleName();
    return new MessageFormatException("A value of type " + type + " cannot be read as " + wanted);
  }
}
