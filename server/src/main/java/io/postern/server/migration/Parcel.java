package io.postern.server.migration;

import io.postern.transport.message.PropertyNames;
import jakarta.jms.Destination;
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
import java.util.Enumeration;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All that a received message says, read out once, so that it can be sent any number of times
 * whatever becomes of its source. It never prints a message, since some providers deserialise the
 * body for that.
 */
final class Parcel {
  private static final Logger LOG = LoggerFactory.getLogger(Parcel.class);

  /** Providers set the other JMSX properties themselves. */
  private static final Set<String> SET_BY_SENDER =
      Set.of(PropertyNames.GROUP_ID, PropertyNames.GROUP_SEQUENCE);

  private final @Nullable String id;
  private final Body body;
  private final Map<String, @Nullable Object> properties = new LinkedHashMap<>();
  private final @Nullable String correlationId;
  private final @Nullable String type;
  private final @Nullable Destination replyTo;
  private final int deliveryMode;
  private final int priority;
  private final long expiration;

  Parcel(Message message, ObjectPolicy objects) throws JMSException {
    id = message.getJMSMessageID();
    body = Body.of(message, objects);
    correlationId = message.getJMSCorrelationID();
    type = message.getJMSType();
    deliveryMode = message.getJMSDeliveryMode();
    priority = message.getJMSPriority();
    expiration = message.getJMSExpiration();
    for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
      String name = (String) names.nextElement();
      if (!name.startsWith("JMSX") || SET_BY_SENDER.contains(name)) {
        properties.put(name, portable(message.getObjectProperty(name)));
      }
    }
    properties.put("PosternBridgeMessageID", id);
    properties.put("PosternBridgeTimestamp", message.getJMSTimestamp());
    Destination reply = message.getJMSReplyTo();
    boolean temporary = reply instanceof TemporaryQueue || reply instanceof TemporaryTopic;
    if (temporary) {
      properties.put("PosternBridgeReplyTo", nameOf(reply));
    }
    replyTo = temporary ? null : reply;
  }

  /** Providers with other protocols hand over values that JMS has no property type for. */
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

  long bodyBytes() {
    return body.bytes();
  }

  void send(Session session, MessageProducer producer) throws JMSException {
    try {
      Message copy = body.maker().make(session);
      copy.setJMSCorrelationID(correlationId);
      copy.setJMSType(type);
      if (replyTo != null) {
        String name = nameOf(replyTo);
        copy.setJMSReplyTo(
            replyTo instanceof Queue ? session.createQueue(name) : session.createTopic(name));
      }
      properties.forEach((name, value) -> setProperty(copy, name, value));
      // One that has just expired is sent all the same, for the target's own rules to deal with.
      long timeToLive = expiration == 0 ? 0 : Math.max(1, expiration - System.currentTimeMillis());
      producer.send(copy, deliveryMode, priority, timeToLive);
    } catch (MessageFormatException e) {
      throw new UnfitMessageException("the target refuses message " + id + ": " + e.getMessage());
    }
  }

  private void setProperty(Message copy, String name, @Nullable Object value) {
    try {
      copy.setObjectProperty(name, value);
    } catch (JMSException | JMSRuntimeException | IllegalArgumentException e) {
      if (!name.startsWith("JMS_")) {
        throw new UnfitMessageException(
            "the target refuses the property %s of message %s: %s"
                .formatted(name, id, e.getMessage()));
      }
      LOG.debug("The target takes no {}, which is one provider's own property", name, e);
    }
  }
}
