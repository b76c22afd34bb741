package io.postern.transport.message;

import io.netty.buffer.ByteBuf;
import io.postern.transport.Fields;
import io.postern.transport.Utf8;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Typed values, as properties, maps and streams hold them: a tag byte and then the value. */
public final class Values {
  private static final byte NULL = 0;
  private static final byte BOOLEAN = 1;
  private static final byte BYTE = 2;
  private static final byte SHORT = 3;
  private static final byte CHAR = 4;
  private static final byte INT = 5;
  private static final byte FLOAT = 6;
  private static final byte LONG = 7;
  private static final byte DOUBLE = 8;

  /** The tag of a text, for those who copy one without decoding it. */
  public static final byte TEXT = 9;

  /** The tag of a byte string, likewise. */
  public static final byte BYTES = 10;

  private Values() {}

  /** Writes null, a boxed primitive, a string or a byte array. */
  public static void write(ByteBuf out, @Nullable Object value) {
    if (value == null) {
      out.writeByte(NULL);
    } else if (value instanceof String text) {
      Fields.writeText(out.writeByte(TEXT), text);
    } else if (value instanceof Integer number) {
      out.writeByte(INT).writeInt(number);
    } else if (value instanceof Long number) {
      out.writeByte(LONG).writeLong(number);
    } else if (value instanceof Boolean truth) {
      out.writeByte(BOOLEAN).writeBoolean(truth);
    } else if (value instanceof Double number) {
      out.writeByte(DOUBLE).writeDouble(number);
    } else if (value instanceof Float number) {
      out.writeByte(FLOAT).writeFloat(number);
    } else if (value instanceof Short number) {
      out.writeByte(SHORT).writeShort(number);
    } else if (value instanceof Byte number) {
      out.writeByte(BYTE).writeByte(number);
    } else if (value instanceof Character letter) {
      out.writeByte(CHAR).writeChar(letter);
    } else if (value instanceof byte[] bytes) {
      Fields.writeBytes(out.writeByte(BYTES), bytes);
    } else {
      throw new IllegalArgumentException("a message cannot hold a " + value.getClass().getName());
    }
  }

  public static @Nullable Object read(ByteBuf in) {
    byte tag = in.readByte();
    return switch (tag) {
      case NULL -> null;
      case BOOLEAN -> in.readBoolean();
      case BYTE -> in.readByte();
      case SHORT -> in.readShort();
      case CHAR -> in.readChar();
      case INT -> in.readInt();
      case FLOAT -> in.readFloat();
      case LONG -> in.readLong();
      case DOUBLE -> in.readDouble();
      case TEXT -> Fields.readText(in);
      case BYTES -> Fields.readBytes(in);
      default -> throw unknown(tag);
    };
  }

  private static void skip(ByteBuf in) {
    byte tag = in.readByte();
    in.skipBytes(
        switch (tag) {
          case NULL -> 0;
          case BOOLEAN, BYTE -> Byte.BYTES;
          case SHORT, CHAR -> Short.BYTES;
          case INT, FLOAT -> Integer.BYTES;
          case LONG, DOUBLE -> Long.BYTES;
          case TEXT, BYTES -> Fields.readLength(in);
          default -> throw unknown(tag);
        });
  }

  private static IllegalArgumentException unknown(byte tag) {
    return new IllegalArgumentException("unknown value tag " + tag);
  }

  public static void writeMap(ByteBuf out, Map<String, ? extends @Nullable Object> map) {
    Fields.writeCount(out, map.size());
    map.forEach(
        (name, value) -> {
          Fields.writeText(out, name);
          write(out, value);
        });
  }

  /** Reads a map that keeps its order and may be changed. */
  public static Map<String, @Nullable Object> readMap(ByteBuf in) {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (int left = Fields.readLength(in); left > 0; left--) {
      map.put(Fields.readText(in), read(in));
    }
    return map;
  }

  static void skipMap(ByteBuf in) {
    for (int left = Fields.readLength(in); left > 0; left--) {
      Fields.skip(in);
      skip(in);
    }
  }

  /** Whether any name of a map in a buffer over a whole array has one of these prefixes. */
  static boolean hasNameFrom(ByteBuf in, List<byte[]> prefixes) {
    for (int left = Fields.readLength(in); left > 0; left--) {
      int length = Fields.readLength(in);
      int from = in.readerIndex();
      in.skipBytes(length);
      for (int i = 0; i < prefixes.size(); i++) {
        byte[] prefix = prefixes.get(i);
        if (length >= prefix.length
            && Arrays.equals(in.array(), from, from + prefix.length, prefix, 0, prefix.length)) {
          return true;
        }
      }
      skip(in);
    }
    return false;
  }

  /** Finds one entry of a map in a buffer over a whole array, and decodes no other. */
  static @Nullable Object find(ByteBuf in, String name) {
    byte[] wanted = Utf8.encode(name);
    for (int left = Fields.readLength(in); left > 0; left--) {
      int length = Fields.readLength(in);
      int from = in.readerIndex();
      in.skipBytes(length);
      if (Arrays.equals(in.array(), from, from + length, wanted, 0, wanted.length)) {
        return read(in);
      }
      skip(in);
    }
    return null;
  }
}
