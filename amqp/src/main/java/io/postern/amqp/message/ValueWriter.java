package io.postern.amqp.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.postern.transport.Utf8;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes AMQP values. */
final class ValueWriter {
  private static final int MAX_SHORT_SIZE = 255;

  private ValueWriter() {}

  /** Writes a value of up to eight bytes, in its type's widest encoding. */
  static void number(ByteBuf out, int type, long bits) {
    out.writeByte(type);
    switch (FormatCode.fixedWidth(type)) {
      case Byte.BYTES -> out.writeByte((int) bits);
      case Short.BYTES -> out.writeShort((int) bits);
      case Integer.BYTES -> out.writeInt((int) bits);
      default -> out.writeLong(bits);
    }
  }

  /** Writes such a value, or null for zero. */
  static void numberUnlessZero(ByteBuf out, int type, long bits) {
    if (bits == 0) {
      out.writeByte(FormatCode.NULL);
    } else {
      number(out, type, bits);
    }
  }

  static void uuid(ByteBuf out, UUID id) {
    out.writeByte(FormatCode.UUID);
    out.writeLong(id.getMostSignificantBits()).writeLong(id.getLeastSignificantBits());
  }

  /** Writes a string, a symbol, or a binary that holds text. */
  static void text(ByteBuf out, int type, @Nullable String text) {
    if (text == null) {
      out.writeByte(FormatCode.NULL);
    } else {
      sized(out, type, wellFormed(ByteBuffer.wrap(Utf8.encode(text))));
    }
  }

  /** The same text in strict UTF-8. A JMS string may hold half of a surrogate pair. */
  @SuppressWarnings("ByteBufferBackingArray") // Every buffer here is a view of a whole array.
  static ByteBuffer wellFormed(ByteBuffer text) {
    if (Validator.isUtf8(text.array(), text.position(), text.limit())) {
      return text;
    }
    ByteBuf strict = Unpooled.copiedBuffer(UTF_8.decode(text), UTF_8);
    return ByteBuffer.wrap(ByteBufUtil.getBytes(strict));
  }

  /** Writes a binary, a string or a symbol, and consumes its content. */
  static void sized(ByteBuf out, int type, ByteBuffer content) {
    size(out, type, content.remaining());
    out.writeBytes(content);
  }

  /** Begins such a value, whose content must follow. */
  static void size(ByteBuf out, int type, int length) {
    if (length <= MAX_SHORT_SIZE) {
      out.writeByte(type & ~FormatCode.WIDE).writeByte(length);
    } else {
      out.writeByte(type).writeInt(length);
    }
  }

  /** Begins a list or a map, and returns what {@link #end} needs. */
  static int begin(ByteBuf out, int type) {
    return out.writeByte(type).writeLong(0).writerIndex();
  }

  /** Ends a list or a map of so many items, with keys and values counted apart. */
  static void end(ByteBuf out, int begun, int count) {
    out.setInt(begun - Long.BYTES, out.writerIndex() - begun + Integer.BYTES);
    out.setInt(begun - Integer.BYTES, count);
  }
}
