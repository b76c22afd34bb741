package io.postern.amqp.message;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.message.Address;
import io.postern.transport.message.AmqpRemainder;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Turns the deliveries of one connection into Postern's messages. One thread has it at a time. */
public final class MessageDecoder {
  /** The most that the sections other than the body may take. */
  static final int MAX_HEADER_BYTES = 1024 * 1024;

  private final String user;
  private final String application;
  private final UUID sender = UUID.randomUUID();
  private long count;

  /** Takes the user who logged in, which is empty if none did. */
  public MessageDecoder(String user, String application) {
    this.user = user;
    // JMS clients list JMSXAppID for every message with a remainder, so it needs a value.
    this.application = application.isEmpty() ? "AMQP" : application;
  }

  /**
   * Converts a whole delivery.
   *
   * @param target the link's, or null if the message names its own destination
   * @param nowMs the queue manager's clock
   * @throws Refusal if the message is malformed, is past a limit, or has a bad address
   */
  public Envelope decode(byte[] payload, @Nullable Address target, long nowMs) {
    Sections sections = new Sections(payload, 0, payload.length);
    checkHeaderSize(payload.length - sections.encodedBody().remaining());
    Header header = Header.read(sections.get(Section.HEADER));
    Annotations annotations = new Annotations(sections.get(Section.MESSAGE_ANNOTATIONS));
    Properties properties = new Properties(sections.get(Section.PROPERTIES));
    Body body = Body.of(sections, properties, annotations);

    String messageId = properties.messageId();
    Descriptor descriptor =
        new Descriptor(
            idFor(messageId),
            body.type(),
            header.durable(),
            Math.min(header.priority(), Descriptor.MAX_PRIORITY),
            properties.creationTime() > 0 ? properties.creationTime() : nowMs,
            expiration(header, properties, nowMs),
            annotations.deliveryTime(nowMs),
            target != null ? target : destinationOf(properties, annotations),
            properties.replyTo(annotations),
            properties.correlationId(),
            properties.subject(),
            user,
            application,
            0);

    Map<String, @Nullable Object> jms = new LinkedHashMap<>();
    Remainder remainder =
        new Remainder(
            header.priority(),
            body.form(),
            body.notes(),
            annotations.map(),
            sections.get(Section.PROPERTIES),
            readApplicationProperties(sections.get(Section.APPLICATION_PROPERTIES), jms),
            sections.get(Section.FOOTER));
    properties.addTo(jms, body.type());
    jms.put(
        AmqpRemainder.PROPERTY,
        new AmqpRemainder(messageId, remainder.encode()).toBytes(descriptor.id()));
    return Envelope.encode(descriptor, jms, body.content());
  }

  private static void checkHeaderSize(int bytes) {
    if (bytes > MAX_HEADER_BYTES) {
      throw Reason.MSG_TOO_BIG_FOR_Q_MGR.because(
          "The annotations and properties of a message take %s bytes, and may take %s. Move data to the body"
              .formatted(bytes, MAX_HEADER_BYTES));
    }
  }

  /** A message keeps an id of Postern's own form, as when an AMQP program passes one on. */
  private MessageId idFor(@Nullable String messageId) {
    MessageId own = messageId == null ? null : MessageId.parse(messageId);
    return own != null ? own : MessageId.of(sender, ++count);
  }

  /** A time to live counts first, because it does not depend on the sender's clock. */
  private static long expiration(Header header, Properties properties, long nowMs) {
    if (header.ttlMs() > 0) {
      return nowMs + header.ttlMs();
    }
    return properties.expiryTime() < 0 ? 1 : properties.expiryTime();
  }

  private static Address destinationOf(Properties properties, Annotations annotations) {
    Address to = properties.to(annotations);
    if (to == null) {
      throw Reason.OBJECT_NAME_ERROR.because(
          "A message on a link with no target must name its destination. Set its 'to' field");
    }
    return to;
  }

  /** Adds them to the JMS properties, and returns the map of those that must be kept. */
  private static Value readApplicationProperties(Value map, Map<String, @Nullable Object> jms) {
    if (map.count() == 0) {
      return Value.NULL;
    }
    ByteBuf kept = Unpooled.buffer(16);
    ApplicationProperties.read(map, jms, kept);
    Value keptMap = new Value(kept.array(), 0);
    return keptMap.count() == 0 ? Value.NULL : keptMap;
  }
}
