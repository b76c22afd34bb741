package io.postern.transport;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The fields that messages, frames and journal records are made of. A reader checks each length
 * against the bytes that remain before it allocates, and throws {@link IndexOutOfBoundsException}
 * or {@link IllegalArgumentException} on bad input.
 */
public final class Fields {
  private Fields() {}

  /** Writes an unsigned varint: seven bits to a byte, lowest first. */
  public static void writeCount(ByteBuf out, int count) {
    int rest = count;
    while ((rest & ~0x7f) != 0) {
      out.writeByte(rest | 0x80);
      rest >>>= 7;
    }
    out.writeByte(rest);
  }

  public static int readCount(ByteBuf in) {
    long count = 0;
    for (int shift = 0; shift < Integer.SIZE; shift += 7) {
      byte next = in.readByte();
      count |= (long) (next & 0x7f) << shift;
      if (next >= 0 && count <= Integer.MAX_VALUE) {
        return (int) count;
      }
    }
    throw new IllegalArgumentException("a count is out of range");
  }

  /** Reads a length or an element count, and checks it against the bytes that remain. */
  public static int readLength(ByteBuf in) {
    int length = readCount(in);
    if (length > in.readableBytes()) {
      throw new IllegalArgumentException("a length of " + length + " runs past the end");
    }
    return length;
  }

  public static void writeText(ByteBuf out, String text) {
    writeBytes(out, Utf8.encode(text));
  }

  public static String readText(ByteBuf in) {
    byte[] bytes = readBytes(in);
    return Utf8.decode(bytes, 0, bytes.length);
  }

  public static void writeBytes(ByteBuf out, byte[] bytes) {
    writeCount(out, bytes.length);
    out.writeBytes(bytes);
  }

  public static byte[] readBytes(ByteBuf in) {
    byte[] bytes = new byte[readLength(in)];
    in.readBytes(bytes);
    return bytes;
  }

  /** Steps over a text or a byte string. */
  public static void skip(ByteBuf in) {
    in.skipBytes(readLength(in));
  }

  public static void writeUuid(ByteBuf out, UUID id) {
    out.writeLong(id.getMostSignificantBits()).writeLong(id.getLeastSignificantBits());
  }

  public static UUID readUuid(ByteBuf in) {
    return new UUID(in.readLong(), in.readLong());
  }

  /** Writes a constant's ordinal, so the enum's order is part of the format. */
  @SuppressWarnings("EnumOrdinal")
  public static void writeChoice(ByteBuf out, Enum<?> choice) {
    out.writeByte(choice.ordinal());
  }

  public static <E extends Enum<E>> E readChoice(ByteBuf in, List<E> choices) {
    return choices.get(in.readUnsignedByte());
  }

  public static <T> void writeOptional(
      ByteBuf out, @Nullable T value, BiConsumer<ByteBuf, T> writer) {
    out.writeBoolean(value != null);
    if (value != null) {
      writer.accept(out, value);
    }
  }

  public static <T> @Nullable T readOptional(ByteBuf in, Function<ByteBuf, T> reader) {
    return in.readBoolean() ? reader.apply(in) : null;
  }

  public static <T> void writeList(
      ByteBuf out, Collection<T> items, BiConsumer<ByteBuf, T> writer) {
    writeCount(out, items.size());
    for (T item : items) {
      writer.accept(out, item);
    }
  }

  public static <T> List<T> readList(ByteBuf in, Function<ByteBuf, T> reader) {
    int count = readLength(in);
    List<T> items = new ArrayList<>(Math.min(count, 1024));
    for (int i = 0; i < count; i++) {
      items.add(reader.apply(in));
    }
    return items;
  }
}
