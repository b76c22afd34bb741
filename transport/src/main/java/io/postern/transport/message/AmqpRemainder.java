package io.postern.transport.message;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.postern.transport.Fields;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What JMS cannot express of a message that came by AMQP. It travels as a byte string under the
 * property name {@code JMSXAppID}, for which every release's client and selector give the
 * descriptor's value. So no JMS program sees it, and every queue manager carries it along.
 *
 * @param messageId the sender's own id, as {@code JMSMessageID} shows it
 * @param content for the AMQP adapter alone, which cannot trust it: any sender can set a property
 */
public record AmqpRemainder(@Nullable String messageId, ByteBuf content) {
  public static final String PROPERTY = "JMSXAppID";

  /** The id that JMS programs see, and correlate their replies with. */
  public static String jmsMessageId(Envelope message) {
    return Objects.requireNonNullElseGet(ownIdOf(message), () -> message.id().toString());
  }

  /** The id that an AMQP sender gave a message, or null if none did. */
  public static @Nullable String ownIdOf(Envelope message) {
    AmqpRemainder remainder = read(message.property(PROPERTY), message.id());
    return remainder == null ? null : remainder.messageId;
  }

  /** Takes it out of a message's properties, if it is there, and returns those. */
  public static Map<String, @Nullable Object> without(Map<String, @Nullable Object> properties) {
    if (properties.get(PROPERTY) instanceof byte[]) {
      properties.remove(PROPERTY);
    }
    return properties;
  }

  /**
   * Reads the property's value. It is null unless it was made for this message: an older client
   * leaves it on a message that it sends on, under a new id.
   */
  public static @Nullable AmqpRemainder read(@Nullable Object value, MessageId owner) {
    if (!(value instanceof byte[] bytes)) {
      return null;
    }
    ByteBuf in = Unpooled.wrappedBuffer(bytes);
    try {
      return in.readLong() == fingerprint(owner)
          ? new AmqpRemainder(Fields.readOptional(in, Fields::readText), in)
          : null;
    } catch (IndexOutOfBoundsException | IllegalArgumentException malformed) {
      return null;
    }
  }

  /** The property's value, for the message that has this id. */
  public byte[] toBytes(MessageId owner) {
    ByteBuf out = Unpooled.buffer(content.readableBytes() + 96);
    out.writeLong(fingerprint(owner));
    Fields.writeOptional(out, messageId, Fields::writeText);
    return ByteBufUtil.getBytes(
        out.writeBytes(content, content.readerIndex(), content.readableBytes()));
  }

  private static long fingerprint(MessageId id) {
    return id.high() ^ id.low() ^ id.count();
  }
}
