package io.postern.amqp.message;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.postern.transport.Fields;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Values;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Maps and lists of simple values, which JMS has as map and stream messages. Their notes have a
 * byte for each item, up to the last that was widened: its AMQP type, or else zero.
 */
final class FlatBodies {
  /** Small numbers are longer in JMS's form. This much growth bounds the memory for a body. */
  static final int MAX_GROWTH_BYTES = 4 * 1024 * 1024;

  private FlatBodies() {}

  /** Converts a map or a list, or returns null if JMS cannot hold it. */
  static @Nullable Body read(Value items, BodyForm form) {
    boolean map = form == BodyForm.MAP;
    int size = convertedSizeAtMost(items, map);
    if (size < 0) {
      return null;
    }
    ByteBuf out = Unpooled.buffer(size);
    ByteBuf notes = Unpooled.buffer(0);
    int count = items.count();
    if (map) {
      Fields.writeCount(out, count / 2);
    }
    Value item = items.first();
    for (int i = 0; i < count; i++, item = item.next()) {
      if (SimpleValues.isWidened(item)) {
        notes.writeZero(i - notes.writerIndex()).writeByte(item.type());
      }
      if (map && i % 2 == 0) {
        copyContent(out, item);
      } else if (item.isText() || item.type() == FormatCode.BINARY) {
        copyContent(out.writeByte(item.isText() ? Values.TEXT : Values.BYTES), item);
      } else {
        Values.write(out, SimpleValues.toJms(item));
      }
    }
    return new Body(map ? BodyType.MAP : BodyType.STREAM, out.nioBuffer(), form, notes);
  }

  /** A bound on its size in JMS's form, or -1 if it cannot be converted. */
  private static int convertedSizeAtMost(Value items, boolean map) {
    int count = items.count();
    long growth = 0;
    Value item = items.first();
    for (int i = 0; i < count; i++, item = item.next()) {
      growth += growthOf(item);
      if (!SimpleValues.isSimple(item)
          || (map && i % 2 == 0 && !item.isText())
          || (i >= Body.MAX_NOTES && SimpleValues.isWidened(item))
          || growth > MAX_GROWTH_BYTES) {
        return -1;
      }
    }
    return (int) (items.end() - items.start() + growth);
  }

  private static int growthOf(Value item) {
    int size =
        switch (item.type()) {
          case FormatCode.BOOLEAN -> 2;
          case FormatCode.UBYTE -> 3;
          case FormatCode.INT, FormatCode.USHORT -> 5;
          case FormatCode.UINT, FormatCode.ULONG, FormatCode.LONG -> 9;
          case FormatCode.UUID -> 38;
          case FormatCode.STRING, FormatCode.SYMBOL, FormatCode.BINARY ->
              item.contentLength() + (item.contentLength() < 128 ? 2 : 5);
          default -> 0;
        };
    return Math.max(0, size - (item.end() - item.start()));
  }

  private static void copyContent(ByteBuf out, Value item) {
    Fields.writeCount(out, item.contentLength());
    out.writeBytes(item.content());
  }

  /**
   * Writes a stored map or stream as an AMQP map or list.
   *
   * @throws IllegalArgumentException or {@link IndexOutOfBoundsException} if it is malformed
   */
  static void write(ByteBuf out, ByteBuffer body, boolean map, ByteBuf notes) {
    ByteBuf in = Unpooled.wrappedBuffer(body);
    int entries = map && in.isReadable() ? Fields.readLength(in) : 0;
    int begun = ValueWriter.begin(out, map ? FormatCode.MAP : FormatCode.LIST);
    int count = 0;
    for (; map ? count < 2L * entries : in.isReadable(); count++) {
      int type = notes.isReadable() ? notes.readUnsignedByte() : 0;
      if (map && count % 2 == 0) {
        writeText(out, in, type);
      } else {
        writeItem(out, in, type);
      }
    }
    ValueWriter.end(out, begun, count);
  }

  private static void writeItem(ByteBuf out, ByteBuf in, int widenedFrom) {
    byte tag = in.getByte(in.readerIndex());
    if (tag == Values.TEXT && widenedFrom != FormatCode.UUID) {
      writeText(out, in.skipBytes(1), widenedFrom);
    } else if (tag == Values.BYTES) {
      int length = Fields.readLength(in.skipBytes(1));
      ValueWriter.size(out, FormatCode.BINARY, length);
      out.writeBytes(in, length);
    } else if (widenedFrom != 0) {
      SimpleValues.restore(out, widenedFrom, Values.read(in));
    } else {
      SimpleValues.write(out, Values.read(in));
    }
  }

  private static void writeText(ByteBuf out, ByteBuf in, int widenedFrom) {
    int length = Fields.readLength(in);
    ByteBuffer text = ByteBuffer.wrap(in.array(), in.arrayOffset() + in.readerIndex(), length);
    in.skipBytes(length);
    int type = widenedFrom == FormatCode.SYMBOL ? FormatCode.SYMBOL : FormatCode.STRING;
    ValueWriter.sized(out, type, ValueWriter.wellFormed(text));
  }
}
