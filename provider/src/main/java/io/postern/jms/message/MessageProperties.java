package io.postern.jms.message;

import io.postern.transport.message.ImpliedProperties;
import jakarta.jms.JMSException;
import jakarta.jms.MessageNotWriteableException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The properties of a message. The thread that has the message owns them. */
abstract class MessageProperties extends MessageHeaders {
  private static final String DELIVERY_COUNT = "JMSXDeliveryCount";

  /** Set by the provider, whatever the sender says. */
  static final List<String> SET_BY_PROVIDER = List.of(DELIVERY_COUNT, "JMSXUserID", "JMSXAppID");

  private @Nullable Map<String, @Nullable Object> properties;
  private boolean cleared;

  /** The properties that are sent with the message. The caller must not change the map. */
  final Map<String, @Nullable Object> properties() {
    return properties == null && delivery == null ? Collections.emptyMap() : ownProperties();
  }

  private Map<String, @Nullable Object> ownProperties() {
    if (properties == null) {
      properties = delivery != null ? delivery.message().properties() : new LinkedHashMap<>();
    }
    return properties;
  }

  /** Whether they are as they were received, and so read-only. */
  private boolean asReceived() {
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
    if (delivery == null || cleared || name == null || !name.startsWith("JMS")) {
      return value;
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
}
