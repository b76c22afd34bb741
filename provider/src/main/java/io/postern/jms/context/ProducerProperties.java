package io.postern.jms.context;

import io.postern.jms.message.Conversions;
import io.postern.jms.session.Unchecked;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The properties that a producer of the simplified API gives each message that it sends. */
abstract class ProducerProperties implements JMSProducer {
  private final Map<String, @Nullable Object> properties = new LinkedHashMap<>();

  final void copyPropertiesTo(Message message) throws JMSException {
    for (Map.Entry<String, @Nullable Object> property : properties.entrySet()) {
      message.setObjectProperty(property.getKey(), property.getValue());
    }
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
