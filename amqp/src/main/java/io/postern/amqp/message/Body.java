package io.postern.amqp.message;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.postern.transport.Fields;
import io.postern.transport.message.BodyType;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An incoming body, as it is stored: once, in the form that JMS reads.
 *
 * @param content most often a view of the delivery's bytes
 * @param notes what its {@link BodyForm} needs to give the sections back
 */
record Body(BodyType type, @Nullable ByteBuffer content, BodyForm form, ByteBuf notes) {
  /** Notes are stored with the properties, which must stay small. */
  static final int MAX_NOTES = 65_536;

  static Body of(Sections message, Properties properties, Annotations annotations) {
    Section kind = message.bodyKind();
    Value value = kind == null ? Value.NULL : message.get(kind);
    Body body = null;
    if (kind == null || (kind == Section.VALUE && value.isNull())) {
      body = empty(kind == null ? BodyForm.ABSENT : BodyForm.NULL, properties, annotations);
    } else if (kind == Section.DATA) {
      body = data(value, message, properties, annotations);
    } else if (kind == Section.VALUE) {
      body = value(value, properties, annotations);
    } else if (message.bodySections() == 1 && !value.isNull()) {
      body = FlatBodies.read(value, BodyForm.SEQUENCE);
    }
    return body != null ? body : plain(BodyType.BYTES, message.encodedBody(), BodyForm.ENCODED);
  }

  private static Body plain(BodyType type, @Nullable ByteBuffer content, BodyForm form) {
    return new Body(type, content, form, Unpooled.EMPTY_BUFFER);
  }

  private static Body empty(BodyForm form, Properties properties, Annotations annotations) {
    BodyType type = annotations.bodyType();
    if (type == null) {
      type =
          form == BodyForm.NULL ? BodyType.TEXT : ContentTypes.bodyTypeOf(properties.contentType());
    }
    return plain(type, null, form);
  }

  private static @Nullable Body value(Value value, Properties properties, Annotations annotations) {
    return switch (value.type()) {
      case FormatCode.STRING -> plain(BodyType.TEXT, value.content(), BodyForm.STRING);
      case FormatCode.BINARY ->
          plain(typeOf(value.content(), properties, annotations), value.content(), BodyForm.BINARY);
      case FormatCode.MAP -> FlatBodies.read(value, BodyForm.MAP);
      case FormatCode.LIST -> FlatBodies.read(value, BodyForm.LIST);
      default -> null;
    };
  }

  private static @Nullable Body data(
      Value first, Sections message, Properties properties, Annotations annotations) {
    int count = message.bodySections();
    if (count == 1 && !first.isNull()) {
      return plain(
          typeOf(first.content(), properties, annotations), first.content(), BodyForm.DATA);
    } else if (count > MAX_NOTES) {
      return null;
    }
    ByteBuffer joined = ByteBuffer.allocate(message.encodedBody().remaining());
    ByteBuf lengths = Unpooled.buffer();
    Value part = first;
    for (int i = 0; i < count; i++) {
      part = i == 0 ? first : part.next().descriptor().next();
      if (part.isNull()) {
        return null;
      }
      Fields.writeCount(lengths, part.contentLength());
      joined.put(part.content());
    }
    joined.flip();
    return new Body(typeOf(joined, properties, annotations), joined, BodyForm.SPLIT_DATA, lengths);
  }

  @SuppressWarnings("ByteBufferBackingArray") // It is a view of a whole array.
  private static BodyType typeOf(ByteBuffer data, Properties properties, Annotations annotations) {
    BodyType type = annotations.bodyType();
    if (type != BodyType.BYTES && type != BodyType.TEXT) {
      type = ContentTypes.bodyTypeOf(properties.contentType());
    }
    return type == BodyType.TEXT && !Validator.isUtf8(data.array(), data.position(), data.limit())
        ? BodyType.BYTES
        : type;
  }
}
