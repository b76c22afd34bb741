package io.postern.jms.context;

import io.postern.jms.message.Conversions;
import io.postern.jms.message.CorrelationIds;
import io.postern.jms.message.Messages;
import io.postern.jms.session.JmsSession;
import io.postern.jms.session.MessageSender;
import io.postern.jms.session.SendOptions;
import io.postern.jms.session.Unchecked;
import jakarta.jms.CompletionListener;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import java.io.Serializable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A producer of the simplified API: a set of options and properties, which its session's thread
 * owns.
 */
final class ContextProducer implements JMSProducer {
  private final JmsSession session;
  private final MessageSender sender;
  private final Map<String, @Nullable Object> properties = new LinkedHashMap<>();
  private SendOptions options = SendOptions.DEFAULT;
  private @Nullable CompletionListener async;
  private @Nullable String correlationId;
  private @Nullable String type;
  private @Nullable Destination replyTo;
  private boolean disableMessageId;
  private boolean disableTimestamp;

  ContextProducer(JmsSession session, MessageSender sender) {
    this.session = session;
    this.sender = sender;
  }

  @Override
  public JMSProducer send(Destination destination, @Nullable Message message) {
    try {
      if (message != null) {
        copyTo(message);
      }
      sender.send(destination, message, options, async);
      return this;
    } catch (JMSException e) {
      throw Unchecked.toRuntime(e);
    }
  }

  private void copyTo(Message message) throws JMSException {
    for (Map.Entry<String, @Nullable Object> property : properties.entrySet()) {
      message.setObjectProperty(property.getKey(), property.getValue());
    }
    if (correlationId != null) {
      message.setJMSCorrelationID(correlationId);
    }
    if (type != null) {
      message.setJMSType(type);
    }
    if (replyTo != null) {
      message.setJMSReplyTo(replyTo);
    }
  }

  @Override
  public JMSProducer send(Destination destination, @Nullable String body) {
    Message message = Unchecked.get(() -> session.createTextMessage(body));
    return send(destination, message);
  }

  @Override
  public JMSProducer send(Destination destination, @Nullable Map<String, Object> body) {
    MapMessage message = Unchecked.get(session::createMapMessage);
    if (body != null) {
      body.forEach((name, value) -> Unchecked.run(() -> message.setObject(name, value)));
    }
    return send(destination, message);
  }

  @Override
  public JMSProducer send(Destination destination, byte @Nullable [] body) {
    byte[] bytes = body == null ? new byte[0] : body;
    // Only a completion listener can see the message after this call, when the array may have
    // changed.
    return send(destination, Messages.wrapping(async == null ? bytes : bytes.clone()));
  }

  @Override
  public JMSProducer send(Destination destination, @Nullable Serializable body) {
    Message message = Unchecked.get(() -> session.createObjectMessage(body));
    return send(destination, message);
  }

  @Override
  public JMSProducer setJMSCorrelationIDAsBytes(byte @Nullable [] bytes) {
    return setJMSCorrelationID(CorrelationIds.ofBytes(bytes));
  }

  @Override
  public byte @Nullable [] getJMSCorrelationIDAsBytes() {
    return CorrelationIds.toBytes(correlationId);
  }

  @Override
  public int getDeliveryMode() {
    return options.deliveryMode();
  }

  @Override
  public JMSProducer setDeliveryMode(int deliveryMode) {
    options = Unchecked.get(() -> options.withDeliveryMode(deliveryMode));
    return this;
  }

  @Override
  public int getPriority() {
    return options.priority();
  }

  @Override
  public JMSProducer setPriority(int priority) {
    options = Unchecked.get(() -> options.withPriority(priority));
    return this;
  }

  @Override
  public long getTimeToLive() {
    return options.timeToLive();
  }

  @Override
  public JMSProducer setTimeToLive(long timeToLive) {
    options = Unchecked.get(() -> options.withTimeToLive(timeToLive));
    return this;
  }

  @Override
  public long getDeliveryDelay() {
    return options.deliveryDelay();
  }

  @Override
  public JMSProducer setDeliveryDelay(long deliveryDelay) {
    options = Unchecked.get(() -> options.withDeliveryDelay(deliveryDelay));
    return this;
  }

  @Override
  public boolean getDisableMessageID() {
    return disableMessageId;
  }

  @Override
  public JMSProducer setDisableMessageID(boolean value) {
    disableMessageId = value;
    return this;
  }

  @Override
  public boolean getDisableMessageTimestamp() {
    return disableTimestamp;
  }

  @Override
  public JMSProducer setDisableMessageTimestamp(boolean value) {
    disableTimestamp = value;
    return this;
  }

  @Override
  public @Nullable CompletionListener getAsync() {
    return async;
  }

  @Override
  public JMSProducer setAsync(@Nullable CompletionListener value) {
    async = value;
    return this;
  }

  @Override
  public @Nullable String getJMSCorrelationID() {
    return correlationId;
  }

  @Override
  public JMSProducer setJMSCorrelationID(@Nullable String value) {
    correlationId = value;
    return this;
  }

  @Override
  public @Nullable String getJMSType() {
    return type;
  }

  @Override
  public JMSProducer setJMSType(@Nullable String value) {
    type = value;
    return this;
  }

  @Override
  public @Nullable Destination getJMSReplyTo() {
    return replyTo;
  }

  @Override
  public JMSProducer setJMSReplyTo(@Nullable Destination value) {
    replyTo = value;
    return this;
  }

  @Override
  public JMSProducer clearProperties() {
    properties.clear();
    return this;
  }

  @Override
  public boolean propertyExists(String name) {
    return properties.containsKey(name);
  }

  @Override
  public Set<String> getPropertyNames() {
    return Collections.unmodifiableSet(properties.keySet());
  }

  @Override
  public @Nullable Object getObjectProperty(String name) {
    return properties.get(name);
  }

  @Override
  public @Nullable String getStringProperty(String name) {
    return Objects.toString(properties.get(name), null);
  }

  @Override
  public JMSProducer setProperty(String name, @Nullable Object value) {
    Unchecked.run(() -> properties.put(Conversions.name(name), Conversions.property(value)));
    return this;
  }

  @Override
  public JMSProducer setProperty(String name, boolean value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, byte value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, short value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, int value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, long value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, float value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, double value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, @Nullable String value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public boolean getBooleanProperty(String name) {
    return Unchecked.get(() -> Conversions.toBoolean(properties.get(name)));
  }

  @Override
  public byte getByteProperty(String name) {
    return Unchecked.get(() -> Conversions.toByte(properties.get(name)));
  }

  @Override
  public short getShortProperty(String name) {
    return Unchecked.get(() -> Conversions.toShort(properties.get(name)));
  }

  @Override
  public int getIntProperty(String name) {
    return Unchecked.get(() -> Conversions.toInt(properties.get(name)));
  }

  @Override
  public long getLongProperty(String name) {
    return Unchecked.get(() -> Conversions.toLong(properties.get(name)));
  }

  @Override
  public float getFloatProperty(String name) {
    return Unchecked.get(() -> Conversions.toFloat(properties.get(name)));
  }

  @Override
  public double getDoubleProperty(String name) {
    return Unchecked.get(() -> Conversions.toDouble(properties.get(name)));
  }
}
