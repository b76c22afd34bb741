package io.postern.amqp.message;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.postern.transport.Fields;
import io.postern.transport.Refusal;
import io.postern.transport.message.AmqpRemainder;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns one of Postern's messages into the bytes of a delivery. */
public final class MessageEncoder {
  /** A longer body is not copied, but becomes a piece of its own. */
  private static final int MAX_COPIED_BYTES = 16 * 1024;

  private final Envelope message;
  private final Descriptor descriptor;
  private final int deliveryCount;
  private final long nowMs;
  private final List<ByteBuffer> pieces = new ArrayList<>(1);
  private ByteBuf out;

  private MessageEncoder(Envelope message, Descriptor descriptor, int deliveryCount, long nowMs) {
    this.message = message;
    this.descriptor = descriptor;
    this.deliveryCount = deliveryCount;
    this.nowMs = nowMs;
    int bodyLength = message.size() - message.bodyOffset();
    out =
        Unpooled.buffer(
            message.bodyOffset() + 192 + (bodyLength > MAX_COPIED_BYTES ? 0 : bodyLength));
  }

  /**
   * Encodes any message. The pieces have arrays, which the caller must not write to: a long body is
   * a view of the message.
   *
   * @param deliveryCount one for a first delivery
   * @param nowMs the queue manager's clock
   */
  public static List<ByteBuffer> encode(Envelope message, int deliveryCount, long nowMs) {
    Descriptor descriptor = message.descriptor();
    Map<String, @Nullable Object> properties = message.properties();
    AmqpRemainder kept = AmqpRemainder.read(properties.get(AmqpRemainder.PROPERTY), message.id());
    MessageEncoder encoder = new MessageEncoder(message, descriptor, deliveryCount, nowMs);
    try {
      return kept == null
          ? encoder.fromJms(descriptor.bodyType(), properties)
          : encoder.fromAmqp(Remainder.decode(kept.content()), properties);
    } catch (Refusal | IllegalArgumentException | IndexOutOfBoundsException malformed) {
      // Nothing checks a native sender's body or remainder. Its receiver still gets the bytes.
      return new MessageEncoder(message, descriptor, deliveryCount, nowMs)
          .fromJms(BodyType.BYTES, message.properties());
    }
  }

  private List<ByteBuffer> fromJms(BodyType type, Map<String, @Nullable Object> properties) {
    Header.of(descriptor, descriptor.priority(), nowMs).write(out, deliveryCount);
    Annotations.write(out, descriptor, type);
    Properties.write(out, descriptor, type, properties);
    ApplicationProperties.write(out, properties, Value.NULL);
    writeBody(BodyForm.of(type, message.body() != null), Unpooled.EMPTY_BUFFER);
    return finish();
  }

  private List<ByteBuffer> fromAmqp(Remainder kept, Map<String, @Nullable Object> properties) {
    Header.of(descriptor, kept.priority(), nowMs).write(out, deliveryCount);
    Section.MESSAGE_ANNOTATIONS.copy(out, kept.annotations());
    if (!kept.properties().isNull() || !descriptor.user().isEmpty()) {
      new Properties(kept.properties()).copy(out, descriptor, new Annotations(kept.annotations()));
    }
    properties.keySet().removeAll(Properties.JMS_NAMES);
    ApplicationProperties.write(out, properties, kept.applicationProperties());
    writeBody(kept.form(), kept.notes());
    Section.FOOTER.copy(out, kept.footer());
    return finish();
  }

  private void writeBody(BodyForm form, ByteBuf notes) {
    ByteBuffer stored = message.body();
    ByteBuffer body = stored != null ? stored : ByteBuffer.allocate(0);
    switch (form) {
      case ABSENT -> {}
      case NULL -> Section.VALUE.begin(out).writeByte(FormatCode.NULL);
      case DATA -> writeSized(Section.DATA, FormatCode.BINARY, body);
      case SPLIT_DATA -> writeSplit(body, notes);
      case STRING -> writeSized(Section.VALUE, FormatCode.STRING, ValueWriter.wellFormed(body));
      case BINARY -> writeSized(Section.VALUE, FormatCode.BINARY, body);
      case MAP, LIST, SEQUENCE -> {
        // Growing step by step would copy a long body many times.
        out.ensureWritable(body.remaining() + body.remaining() / 8);
        (form == BodyForm.SEQUENCE ? Section.SEQUENCE : Section.VALUE).begin(out);
        FlatBodies.write(out, body, form == BodyForm.MAP, notes);
      }
      case ENCODED -> writeEncoded(body);
    }
  }

  private void writeSized(Section kind, int type, ByteBuffer content) {
    ValueWriter.size(kind.begin(out), type, content.remaining());
    append(content);
  }

  private void writeSplit(ByteBuffer body, ByteBuf lengths) {
    out.ensureWritable(body.remaining() + Long.BYTES * lengths.readableBytes());
    ByteBuf parts = Unpooled.wrappedBuffer(body);
    while (lengths.isReadable()) {
      ByteBuf part = parts.readSlice(Fields.readCount(lengths));
      ValueWriter.size(Section.DATA.begin(out), FormatCode.BINARY, part.readableBytes());
      out.writeBytes(part);
    }
  }

  private void writeEncoded(ByteBuffer body) {
    if (!new Sections(message.bytes(), body.position(), body.limit()).encodedBody().equals(body)) {
      throw Validator.malformed("its body holds other sections");
    }
    append(body);
  }

  private void append(ByteBuffer content) {
    if (content.remaining() <= MAX_COPIED_BYTES) {
      out.writeBytes(content);
    } else {
      pieces.add(out.nioBuffer());
      pieces.add(content);
      out = Unpooled.buffer(0);
    }
  }

  private List<ByteBuffer> finish() {
    if (out.isReadable()) {
      pieces.add(out.nioBuffer());
    }
    return pieces;
  }
}
