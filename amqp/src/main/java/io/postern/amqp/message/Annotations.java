package io.postern.amqp.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.postern.transport.message.Address;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The message annotations of the AMQP JMS mapping. */
record Annotations(Value map) {
  private static final byte[] MESSAGE_TYPE = "x-opt-jms-msg-type".getBytes(UTF_8);
  private static final byte[] DESTINATION_KIND = "x-opt-jms-dest".getBytes(UTF_8);
  private static final byte[] REPLY_TO_KIND = "x-opt-jms-reply-to".getBytes(UTF_8);
  private static final byte[] DELIVERY_TIME = "x-opt-delivery-time".getBytes(UTF_8);
  private static final byte[] DELIVERY_DELAY = "x-opt-delivery-delay".getBytes(UTF_8);

  /** In the order of their numbers. */
  private static final List<BodyType> MESSAGE_TYPES =
      List.of(
          BodyType.NONE,
          BodyType.OBJECT,
          BodyType.MAP,
          BodyType.BYTES,
          BodyType.STREAM,
          BodyType.TEXT);

  /** The bits of a destination's kind. */
  private static final int TOPIC = 1;

  private static final int TEMPORARY = 2;

  /** The kind of JMS message that the sender says it is. */
  @Nullable BodyType bodyType() {
    Value type = map.get(MESSAGE_TYPE);
    return type.isInteger() && type.number() >= 0 && type.number() < MESSAGE_TYPES.size()
        ? MESSAGE_TYPES.get((int) type.number())
        : null;
  }

  boolean destinationIsTopic() {
    return isTopic(map.get(DESTINATION_KIND));
  }

  boolean replyToIsTopic() {
    return isTopic(map.get(REPLY_TO_KIND));
  }

  private static boolean isTopic(Value kind) {
    return kind.isInteger() && (kind.number() & TOPIC) != 0;
  }

  /** When it may be delivered, or zero for at once. A time counts before a delay. */
  long deliveryTime(long nowMs) {
    long timeMs = milliseconds(DELIVERY_TIME);
    long delayMs = timeMs == 0 ? milliseconds(DELIVERY_DELAY) : 0;
    return delayMs == 0 ? timeMs : nowMs + Math.min(delayMs, Long.MAX_VALUE - nowMs);
  }

  private long milliseconds(byte[] name) {
    Value value = map.get(name);
    if (value.type() == FormatCode.DOUBLE) {
      // JavaScript has no other type for a large number.
      return Math.max(0, (long) Double.longBitsToDouble(value.number()));
    } else if (!value.isNull() && !value.isInteger()) {
      throw Validator.malformed(
          "%s is not a number of milliseconds".formatted(new String(name, UTF_8)));
    }
    boolean overflows = value.type() == FormatCode.ULONG && value.number() < 0;
    return overflows ? Long.MAX_VALUE : Math.max(0, value.number());
  }

  /** Writes the section for a message that a JMS program sent. */
  static void write(ByteBuf out, Descriptor message, BodyType type) {
    int map = ValueWriter.begin(Section.MESSAGE_ANNOTATIONS.begin(out), FormatCode.MAP);
    int count = put(out, MESSAGE_TYPE, FormatCode.BYTE, MESSAGE_TYPES.indexOf(type));
    count += put(out, DESTINATION_KIND, FormatCode.BYTE, kindOf(message.destination()));
    Address replyTo = message.replyTo();
    if (replyTo != null) {
      count += put(out, REPLY_TO_KIND, FormatCode.BYTE, kindOf(replyTo));
    }
    if (message.deliveryTime() != 0) {
      count += put(out, DELIVERY_TIME, FormatCode.LONG, message.deliveryTime());
    }
    ValueWriter.end(out, map, count);
  }

  private static int kindOf(Address address) {
    return (address.isTopic() ? TOPIC : 0) | (address.isTemporary() ? TEMPORARY : 0);
  }

  /** Returns how many items it wrote. */
  private static int put(ByteBuf out, byte[] name, int type, long value) {
    ValueWriter.sized(out, FormatCode.SYMBOL, ByteBuffer.wrap(name));
    ValueWriter.number(out, type, value);
    return 2;
  }
}
