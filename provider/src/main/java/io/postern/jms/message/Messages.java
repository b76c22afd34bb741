package io.postern.jms.message;

import io.postern.jms.destination.DestinationName;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.message.AmqpRemainder;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.Envelope;
import io.postern.transport.message.MessageId;
import io.postern.transport.message.PropertyNames;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes messages, and converts them to and from the form in which they travel. */
public final class Messages {
  private Messages() {}

  /** An empty message that has the JMS interface for this type of body. */
  public static JmsMessage create(BodyType type) {
    return switch (type) {
      case NONE -> new JmsMessage();
      case TEXT -> new JmsTextMessage();
      case BYTES -> new JmsBytesMessage();
      case MAP -> new JmsMapMessage();
      case STREAM -> new JmsStreamMessage();
      case OBJECT -> new JmsObjectMessage();
    };
  }

  /** A bytes message that takes over an array, which nobody may then change while it is in use. */
  public static JmsMessage wrapping(byte[] bytes) {
    return new JmsBytesMessage().wrapping(bytes);
  }

  public static JmsMessage received(Deliver delivery, ReceiveContext context) {
    JmsMessage message = create(delivery.message().bodyType());
    message.delivery = delivery;
    message.receiveContext = context;
    message.receivedBody = delivery.message().body();
    message.readOnly = true;
    return message;
  }

  /** The message itself, or a copy of one that another provider made. */
  public static JmsMessage toPostern(Message message) throws JMSException {
    return message instanceof JmsMessage own ? own : ForeignMessages.copy(message);
  }

  /**
   * How long a received message has left to live: zero if it never expires, and else at least one.
   * It goes by the queue manager's clock, or for another provider's message by this machine's.
   */
  public static long timeLeftMs(Message message) throws JMSException {
    long expiration = message.getJMSExpiration();
    if (expiration == 0) {
      return 0;
    }
    ReceiveContext context = message instanceof JmsMessage own ? own.receiveContext : null;
    long nowMs = context == null ? System.currentTimeMillis() : context.client().nowMs();
    return Math.max(1, expiration - nowMs);
  }

  /** Has a new message sent with the id of another, if that is an id of Postern's form. */
  public static void chooseId(Message message, String id) {
    ((JmsMessage) message).chosenId = MessageId.parse(id);
  }

  public static @Nullable MessageId chosenId(JmsMessage message) {
    return message.chosenId;
  }

  public static BodyType bodyType(JmsMessage message) {
    return message.bodyType();
  }

  /**
   * Encodes a message. One that is sent on as it was received keeps its duplicate key, spent.
   *
   * @param to its destination, whose options may leave out properties or add one
   */
  public static Envelope encode(JmsMessage message, Descriptor descriptor, DestinationName to) {
    Map<String, @Nullable Object> properties = message.properties();
    boolean forwardsKey = message.asReceived() && hasKey(message);
    if (forwardsKey) {
      properties =
          AmqpRemainder.without(Objects.requireNonNull(message.delivery).message().properties());
    }
    if (to.ccsid() > 0 && message.bodyType() == BodyType.BYTES) {
      properties = new LinkedHashMap<>(properties);
      properties.putIfAbsent(PropertyNames.CHARACTER_SET, to.ccsid());
    }
    if (to.descriptorOnly()) {
      properties = new LinkedHashMap<>(properties);
      properties.keySet().removeIf(name -> !isForQueueManager(name));
    }
    ByteBuffer body = message.receivedBody != null ? message.receivedBody : message.encodeBody();
    Envelope envelope = Envelope.encode(descriptor, properties, body);
    if (forwardsKey) {
      envelope.spendKey();
    }
    return envelope;
  }

  private static boolean hasKey(JmsMessage message) {
    return PropertyNames.DUPLICATE_IDS.stream().anyMatch(message::propertyExists);
  }

  private static boolean isForQueueManager(String property) {
    return property.startsWith("JMS")
        || PropertyNames.ORDER_PREFIXES.stream().anyMatch(property::startsWith);
  }

  /** Sets the header fields that a send decides, on the application's own object. */
  public static void stamp(Message message, Descriptor sent, Destination to) throws JMSException {
    if (message instanceof JmsMessage own) {
      own.decode();
      own.stamp(sent, to);
    } else {
      ForeignMessages.stamp(message, sent, to);
    }
  }

  static int deliveryMode(Descriptor descriptor) {
    return descriptor.persistent() ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
  }

  static long deliveryTime(Descriptor descriptor) {
    return Math.max(descriptor.timestamp(), descriptor.deliveryTime());
  }
}
