package io.postern.jms.message;

import io.postern.jms.destination.Destinations;
import io.postern.jms.error.Errors;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.message.Address;
import io.postern.transport.message.AmqpRemainder;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Ccsids;
import io.postern.transport.message.Descriptor;
import io.postern.transport.message.ImpliedProperties;
import io.postern.transport.message.MessageId;
import io.postern.transport.message.PropertyNames;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotReadableException;
import jakarta.jms.MessageNotWriteableException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A message with no body, and the base of those with one: its header fields, then its properties,
 * then what all bodies share. One thread has it at a time.
 */
public class JmsMessage implements Message {
  private static final String DELIVERY_COUNT = "JMSXDeliveryCount";

  /** Set by the provider, whatever the sender says. */
  static final List<String> SET_BY_PROVIDER = List.of(DELIVERY_COUNT, "JMSXUserID", "JMSXAppID");

  /** What arrived, if the message was received. */
  @Nullable Deliver delivery;

  @Nullable ReceiveContext receiveContext;

  /** The id that it is to be sent with, if that is not to be a new one. */
  @Nullable MessageId chosenId;

  private @Nullable Descriptor receivedDescriptor;

  /** A string, or a {@link MessageId} that is formatted on first use. */
  private @Nullable Object id;

  private long timestamp;
  private @Nullable String correlationId;
  private @Nullable Destination replyTo;
  private @Nullable Destination destination;
  private int deliveryMode = DEFAULT_DELIVERY_MODE;
  private boolean redelivered;
  private @Nullable String type;
  private long expiration;
  private long deliveryTime;
  private int priority = DEFAULT_PRIORITY;

  private @Nullable Map<String, @Nullable Object> properties;
  private boolean cleared;

  /** Whether the body cannot be written, as after it was received. */
  boolean readOnly;

  /** The body as it arrived, until it is cleared. Sending it on needs no decoding. */
  @Nullable ByteBuffer receivedBody;

  JmsMessage() {}

  /** Fills the fields of a received message, once, and returns its descriptor. */
  final @Nullable Descriptor decode() {
    if (receivedDescriptor == null && delivery != null && receiveContext != null) {
      Descriptor descriptor = delivery.message().descriptor();
      Address reply = descriptor.replyTo();
      stamp(descriptor, Destinations.at(descriptor.destination(), receiveContext.client()));
      replyTo = reply == null ? null : Destinations.at(reply, receiveContext.client());
      correlationId = descriptor.correlationId();
      type = descriptor.type();
      redelivered = delivery.count() > 1;
      receivedDescriptor = descriptor;
    }
    return receivedDescriptor;
  }

  /** This message, with header fields that may be read and written. */
  private JmsMessage decoded() {
    decode();
    return this;
  }

  /** Sets the fields that a send decides. */
  final void stamp(Descriptor sent, Destination to) {
    id = sent.id();
    timestamp = sent.timestamp();
    destination = to;
    deliveryMode = Messages.deliveryMode(sent);
    expiration = sent.expiration();
    deliveryTime = Messages.deliveryTime(sent);
    priority = sent.priority();
  }

  @Override
  public @Nullable String getJMSMessageID() {
    decode();
    if (delivery != null && delivery.message().id().equals(id)) {
      id = AmqpRemainder.jmsMessageId(delivery.message());
    }
    String text = id == null ? null : id.toString();
    id = text;
    return text;
  }

  @Override
  public void setJMSMessageID(@Nullable String id) {
    decoded().id = id;
  }

  @Override
  public byte @Nullable [] getJMSCorrelationIDAsBytes() {
    return CorrelationIds.toBytes(getJMSCorrelationID());
  }

  @Override
  public void setJMSCorrelationIDAsBytes(byte @Nullable [] bytes) {
    setJMSCorrelationID(CorrelationIds.ofBytes(bytes));
  }

  @Override
  public long getJMSTimestamp() {
    return decoded().timestamp;
  }

  @Override
  public void setJMSTimestamp(long timestamp) {
    decoded().timestamp = timestamp;
  }

  @Override
  public @Nullable String getJMSCorrelationID() {
    return decoded().correlationId;
  }

  @Override
  public void setJMSCorrelationID(@Nullable String correlationId) {
    decoded().correlationId = correlationId;
  }

  @Override
  public @Nullable Destination getJMSReplyTo() {
    return decoded().replyTo;
  }

  @Override
  public void setJMSReplyTo(@Nullable Destination replyTo) {
    decoded().replyTo = replyTo;
  }

  @Override
  public @Nullable Destination getJMSDestination() {
    return decoded().destination;
  }

  @Override
  public void setJMSDestination(@Nullable Destination destination) {
    decoded().destination = destination;
  }

  @Override
  public int getJMSDeliveryMode() {
    return decoded().deliveryMode;
  }

  @Override
  public void setJMSDeliveryMode(int deliveryMode) {
    decoded().deliveryMode = deliveryMode;
  }

  @Override
  public boolean getJMSRedelivered() {
    return decoded().redelivered;
  }

  @Override
  public void setJMSRedelivered(boolean redelivered) {
    decoded().redelivered = redelivered;
  }

  @Override
  public @Nullable String getJMSType() {
    return decoded().type;
  }

  @Override
  public void setJMSType(@Nullable String type) {
    decoded().type = type;
  }

  @Override
  public long getJMSExpiration() {
    return decoded().expiration;
  }

  @Override
  public void setJMSExpiration(long expiration) {
    decoded().expiration = expiration;
  }

  @Override
  public long getJMSDeliveryTime() {
    return decoded().deliveryTime;
  }

  @Override
  public void setJMSDeliveryTime(long deliveryTime) {
    decoded().deliveryTime = deliveryTime;
  }

  @Override
  public int getJMSPriority() {
    return decoded().priority;
  }

  @Override
  public void setJMSPriority(int priority) {
    decoded().priority = priority;
  }

  @Override
  public void acknowledge() throws JMSException {
    if (receiveContext != null) {
      receiveContext.acknowledger().acknowledge();
    }
  }

  /** The properties that are sent with the message. The caller must not change the map. */
  final Map<String, @Nullable Object> properties() {
    return properties == null && delivery == null ? Collections.emptyMap() : ownProperties();
  }

  private Map<String, @Nullable Object> ownProperties() {
    if (properties == null) {
      properties =
          delivery != null
              ? AmqpRemainder.without(delivery.message().properties())
              : new LinkedHashMap<>();
      if (delivery != null) {
        // A framework that copies every property to a new message must not make it a duplicate.
        PropertyNames.DUPLICATE_IDS.forEach(properties::remove);
      }
    }
    return properties;
  }

  /** Whether they are as they were received, and so read-only. */
  final boolean asReceived() {
    return delivery != null && !cleared;
  }

  @Override
  public void clearProperties() {
    properties = new LinkedHashMap<>();
    cleared = true;
  }

  @Override
  public boolean propertyExists(String name) {
    return properties().containsKey(name) || getObjectProperty(name) != null;
  }

  @Override
  public @Nullable Object getObjectProperty(@Nullable String name) {
    Object value = properties().get(name);
    if (delivery == null || cleared || name == null) {
      return value;
    } else if (PropertyNames.DUPLICATE_IDS.contains(name)) {
      return delivery.message().property(name);
    } else if (!name.startsWith("JMS")) {
      return value;
    } else if (value != null && name.equals(PropertyNames.CHARACTER_SET)) {
      return Ccsids.toCharsetName(value);
    } else if (name.equals(DELIVERY_COUNT)) {
      return delivery.count();
    }
    return value == null || SET_BY_PROVIDER.contains(name)
        ? ImpliedProperties.of(Objects.requireNonNull(decode()), name)
        : value;
  }

  @Override
  public Enumeration<String> getPropertyNames() {
    List<String> names = new ArrayList<>(properties().keySet());
    for (String name : SET_BY_PROVIDER) {
      if (!properties().containsKey(name) && getObjectProperty(name) != null) {
        names.add(name);
      }
    }
    return Collections.enumeration(names);
  }

  @Override
  public void setObjectProperty(String name, @Nullable Object value) throws JMSException {
    Conversions.name(name);
    if (asReceived()) {
      throw new MessageNotWriteableException(
          "The properties of a received message are read-only. Call clearProperties first");
    }
    ownProperties().put(name, Conversions.property(value));
  }

  @Override
  public boolean getBooleanProperty(String name) throws JMSException {
    return Conversions.toBoolean(getObjectProperty(name));
  }

  @Override
  public void setBooleanProperty(String name, boolean value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public byte getByteProperty(String name) throws JMSException {
    return Conversions.toByte(getObjectProperty(name));
  }

  @Override
  public void setByteProperty(String name, byte value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public short getShortProperty(String name) throws JMSException {
    return Conversions.toShort(getObjectProperty(name));
  }

  @Override
  public void setShortProperty(String name, short value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public int getIntProperty(String name) throws JMSException {
    return Conversions.toInt(getObjectProperty(name));
  }

  @Override
  public void setIntProperty(String name, int value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public long getLongProperty(String name) throws JMSException {
    return Conversions.toLong(getObjectProperty(name));
  }

  @Override
  public void setLongProperty(String name, long value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public float getFloatProperty(String name) throws JMSException {
    return Conversions.toFloat(getObjectProperty(name));
  }

  @Override
  public void setFloatProperty(String name, float value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public double getDoubleProperty(String name) throws JMSException {
    return Conversions.toDouble(getObjectProperty(name));
  }

  @Override
  public void setDoubleProperty(String name, double value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public @Nullable String getStringProperty(String name) throws JMSException {
    return Conversions.toText(getObjectProperty(name));
  }

  @Override
  public void setStringProperty(String name, @Nullable String value) throws JMSException {
    setObjectProperty(name, value);
  }

  BodyType bodyType() {
    return BodyType.NONE;
  }

  /** The encoded body, which the caller only reads, and not for long. */
  @Nullable ByteBuffer encodeBody() {
    return null;
  }

  /** The body as {@link #getBody} gives it, or null if there is none. */
  @Nullable Object body() throws JMSException {
    return null;
  }

  final void checkWritable() throws MessageNotWriteableException {
    if (readOnly) {
      throw new MessageNotWriteableException("The body is read-only. Call clearBody first");
    }
  }

  final void checkReadable() throws MessageNotReadableException {
    if (!readOnly) {
      throw new MessageNotReadableException("The body is write-only. Call reset first");
    }
  }

  final MessageFormatException malformed(Exception cause) {
    return Errors.caused(
        new MessageFormatException("The body of " + this + " cannot be read: " + cause), cause);
  }

  @Override
  public void clearBody() {
    readOnly = false;
    receivedBody = null;
  }

  @Override
  public <T> @Nullable T getBody(Class<T> type) throws JMSException {
    Object body = body();
    if (body != null && !type.isInstance(body)) {
      throw new MessageFormatException("The body of " + this + " is not a " + type.getName());
    }
    return type.cast(body);
  }

  @Override
  @SuppressWarnings("rawtypes") // As the interface has it.
  public boolean isBodyAssignableTo(Class type) throws JMSException {
    try {
      Object body = body();
      return body == null || type.isInstance(body);
    } catch (MessageFormatException unreadable) {
      return false;
    }
  }

  /** Its kind and id. The content stays out of logs. */
  @Override
  public String toString() {
    String id = getJMSMessageID();
    String kind =
        bodyType() == BodyType.NONE ? "" : bodyType().name().toLowerCase(Locale.ROOT) + " ";
    return kind + "message " + (id == null ? "(not sent)" : id);
  }
}
