package io.postern.server.migration;

import io.postern.jms.message.MessageContent;
import io.postern.jms.message.Messages;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.BridgeKey;
import io.postern.transport.message.PropertyNames;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.Topic;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A copy of a received message, which can be sent repeatedly even after its source has closed. The
 * original is never printed, since some providers deserialise the body in {@code toString}.
 */
final class MessageCopy {
  private static final Logger LOG = LoggerFactory.getLogger(MessageCopy.class);

  /** Providers set the other JMSX properties themselves. */
  private static final Set<String> SET_BY_SENDER =
      Set.of(PropertyNames.GROUP_ID, PropertyNames.GROUP_SEQUENCE);

  /** JMS does not tell an object's size. This keeps a batch of them small. */
  private static final long OBJECT_BYTES = 256 << 10;

  private final @Nullable String id;
  private final @Nullable String duplicateId;
  private final MessageContent content;
  private final Map<String, @Nullable Object> properties;
  private final @Nullable Destination replyTo;
  private final int deliveryMode;
  private final int priority;
  private final long timeLeftMs;
  private final long readAtNs;

  MessageCopy(
      Message message,
      MessageContent.ObjectReader objects,
      String source,
      int batchSize,
      boolean toPostern)
      throws JMSException {
    id = message.getJMSMessageID();
    content = MessageContent.of(message, objects);
    deliveryMode = message.getJMSDeliveryMode();
    priority = message.getJMSPriority();
    timeLeftMs = Messages.timeLeftMs(message);
    readAtNs = System.nanoTime();
    properties =
        MessageContent.properties(
            message, name -> !name.startsWith("JMSX") || SET_BY_SENDER.contains(name));
    properties.replaceAll((name, value) -> portable(value));
    properties.put("PosternBridgeMessageID", id);
    properties.put("PosternBridgeTimestamp", message.getJMSTimestamp());
    // The source's id takes the place of any business key, which two of its messages may share.
    duplicateId =
        id == null || !toPostern
            ? null
            : BridgeKey.of(
                    batchSize,
                    source + " " + id + " " + ContentDigest.of(content, sendersProperties()))
                .value();
    if (toPostern) {
      putDuplicateId(properties);
      // The source has carried these orders out, and Postern would repeat or refuse them.
      properties
          .keySet()
          .removeIf(
              name ->
                  name.startsWith(PropertyNames.SCHEDULER_PREFIX)
                      || name.equals(PropertyNames.SCHEDULED_DELIVERY)
                      || name.equals(PropertyNames.LAST_VALUE));
    } else {
      // Under Artemis's name, a repeated batch would fail its commit there for ever.
      for (String name : PropertyNames.DUPLICATE_IDS) {
        properties.remove(name);
        if (message.propertyExists(name)) {
          properties.putIfAbsent(
              PropertyNames.DUPLICATE_ID, portable(message.getObjectProperty(name)));
        }
      }
    }
    Destination reply = message.getJMSReplyTo();
    boolean temporary = reply instanceof TemporaryQueue || reply instanceof TemporaryTopic;
    if (temporary) {
      properties.put("PosternBridgeReplyTo", nameOf(reply));
    }
    replyTo = temporary ? null : reply;
    if (replyTo == null) {
      // Reports would have nowhere to go, and Postern refuses a message that asks for them then.
      PropertyNames.REPORTS.forEach(properties::remove);
    }
  }

  /** The properties without those that a provider may change from one delivery to the next. */
  private Map<String, @Nullable Object> sendersProperties() {
    Map<String, @Nullable Object> own = new LinkedHashMap<>(properties);
    own.keySet()
        .removeIf(
            name ->
                name.startsWith("_") || (name.startsWith("JMS") && !SET_BY_SENDER.contains(name)));
    return own;
  }

  /** Makes Postern take this copy once, however often it is sent. */
  private void putDuplicateId(Map<String, @Nullable Object> into) {
    if (duplicateId == null) {
      PropertyNames.DUPLICATE_IDS.forEach(into::remove);
    } else {
      into.put(PropertyNames.DUPLICATE_ID, duplicateId);
    }
  }

  /** Providers with other protocols return values that JMS has no property type for. */
  private static @Nullable Object portable(@Nullable Object value) {
    if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    }
    boolean standard =
        value == null
            || value instanceof Boolean
            || (value instanceof Number && value.getClass().getPackageName().equals("java.lang"));
    return standard ? value : String.valueOf(value);
  }

  private static String nameOf(@Nullable Destination destination) throws JMSException {
    if (destination instanceof Queue queue) {
      return queue.getQueueName().replaceFirst("^queue:///", "");
    }
    return destination instanceof Topic topic ? topic.getTopicName() : String.valueOf(destination);
  }

  @Nullable String id() {
    return id;
  }

  /** Sends the copy as a dead letter, with no expiry, reply-to or report options. */
  void sendAsDeadLetter(Session session, MessageProducer producer, Map<String, Object> explanation)
      throws JMSException {
    Message copy = copy(session);
    Map<String, @Nullable Object> kept = new LinkedHashMap<>(properties);
    PropertyNames.REPORTS.forEach(kept::remove);
    if (replyTo != null) {
      kept.put("PosternBridgeReplyTo", nameOf(replyTo));
    }
    kept.putAll(explanation);
    putDuplicateId(kept);
    Map<String, @Nullable Object> refused = new LinkedHashMap<>();
    for (Map.Entry<String, @Nullable Object> property : kept.entrySet()) {
      try {
        setProperty(copy, property.getKey(), property.getValue());
      } catch (MessageFormatException e) {
        refused.put(property.getKey(), property.getValue());
      }
    }
    if (!refused.isEmpty()) {
      copy.setStringProperty("PosternBridgeRefusedProperties", refused.toString());
    }
    producer.send(copy, deliveryMode, priority, 0);
  }

  /** Roughly the memory that the body holds. */
  long bodyBytes() {
    return content.bodyType() == BodyType.OBJECT ? OBJECT_BYTES : sizeOf(content.body());
  }

  private static long sizeOf(@Nullable Object value) {
    if (value instanceof Map<?, ?> entries) {
      return sizeOf(entries.values());
    } else if (value instanceof Collection<?> values) {
      return values.stream().mapToLong(MessageCopy::sizeOf).sum();
    } else if (value instanceof String text) {
      return text.length();
    }
    return value instanceof byte[] bytes ? bytes.length : Long.BYTES;
  }

  void send(Session session, MessageProducer producer) throws JMSException {
    Message copy = copy(session);
    if (replyTo != null) {
      String name = nameOf(replyTo);
      try {
        copy.setJMSReplyTo(
            replyTo instanceof Queue ? session.createQueue(name) : session.createTopic(name));
      } catch (InvalidDestinationException | InvalidDestinationRuntimeException e) {
        throw new MessageFormatException("its reply-to " + name + " is refused: " + e.getMessage());
      }
    }
    for (Map.Entry<String, @Nullable Object> property : properties.entrySet()) {
      setProperty(copy, property.getKey(), property.getValue());
    }
    // One that has just expired is sent all the same, for the target's own rules to deal with.
    long heldMs = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - readAtNs);
    long timeToLive = timeLeftMs == 0 ? 0 : Math.max(1, timeLeftMs - heldMs);
    producer.send(copy, deliveryMode, priority, timeToLive);
  }

  private Message copy(Session session) throws JMSException {
    Message copy =
        switch (content.bodyType()) {
          case NONE -> session.createMessage();
          case TEXT -> session.createTextMessage();
          case BYTES -> session.createBytesMessage();
          case MAP -> session.createMapMessage();
          case STREAM -> session.createStreamMessage();
          case OBJECT -> session.createObjectMessage();
        };
    content.writeTo(copy);
    return copy;
  }

  private static void setProperty(Message copy, String name, @Nullable Object value)
      throws MessageFormatException {
    try {
      copy.setObjectProperty(name, value);
    } catch (JMSException | JMSRuntimeException | IllegalArgumentException e) {
      if (!name.startsWith("JMS_")) {
        throw new MessageFormatException("its property " + name + " is refused: " + e.getMessage());
      }
      LOG.debug("The target takes no {}, which is one provider's own property", name, e);
    }
  }
}
