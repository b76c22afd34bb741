package io.postern.jms.message;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Values;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A message that holds values by name, in the order in which they were set. */
final class JmsMapMessage extends JmsMessage implements MapMessage {
  private @Nullable Map<String, @Nullable Object> entries;

  @Override
  BodyType bodyType() {
    return BodyType.MAP;
  }

  @Override
  ByteBuffer encodeBody() {
    ByteBuf out = Unpooled.buffer();
    Values.writeMap(out, entries == null ? Map.of() : entries);
    return out.nioBuffer();
  }

  @Override
  @Nullable Object body() throws JMSException {
    Map<String, @Nullable Object> copy = new LinkedHashMap<>(entries());
    copy.replaceAll((name, value) -> value instanceof byte[] bytes ? bytes.clone() : value);
    return copy.isEmpty() ? null : copy;
  }

  private Map<String, @Nullable Object> entries() throws JMSException {
    if (entries == null) {
      try {
        entries =
            receivedBody == null
                ? new LinkedHashMap<>()
                : Values.readMap(Unpooled.wrappedBuffer(receivedBody));
      } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
        throw malformed(e);
      }
    }
    return entries;
  }

  @Override
  public void clearBody() {
    super.clearBody();
    entries = null;
  }

  @Override
  public Enumeration<String> getMapNames() throws JMSException {
    return Collections.enumeration(List.copyOf(entries().keySet()));
  }

  @Override
  public boolean itemExists(String name) throws JMSException {
    return entries().containsKey(name);
  }

  @Override
  public @Nullable Object getObject(String name) throws JMSException {
    return Conversions.item(entries().get(name));
  }

  @Override
  public void setObject(String name, @Nullable Object value) throws JMSException {
    put(name, Conversions.item(value));
  }

  private void put(String name, @Nullable Object ownValue) throws JMSException {
    checkWritable();
    entries().put(Conversions.name(name), ownValue);
  }

  @Override
  public void setBytes(String name, byte[] value, int offset, int length) throws JMSException {
    put(name, Conversions.slice(value, offset, length));
  }

  @Override
  public boolean getBoolean(String name) throws JMSException {
    return Conversions.toBoolean(entries().get(name));
  }

  @Override
  public void setBoolean(String name, boolean value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public byte getByte(String name) throws JMSException {
    return Conversions.toByte(entries().get(name));
  }

  @Override
  public void setByte(String name, byte value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public short getShort(String name) throws JMSException {
    return Conversions.toShort(entries().get(name));
  }

  @Override
  public void setShort(String name, short value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public int getInt(String name) throws JMSException {
    return Conversions.toInt(entries().get(name));
  }

  @Override
  public void setInt(String name, int value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public long getLong(String name) throws JMSException {
    return Conversions.toLong(entries().get(name));
  }

  @Override
  public void setLong(String name, long value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public float getFloat(String name) throws JMSException {
    return Conversions.toFloat(entries().get(name));
  }

  @Override
  public void setFloat(String name, float value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public double getDouble(String name) throws JMSException {
    return Conversions.toDouble(entries().get(name));
  }

  @Override
  public void setDouble(String name, double value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public char getChar(String name) throws JMSException {
    return Conversions.toChar(entries().get(name));
  }

  @Override
  public void setChar(String name, char value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public @Nullable String getString(String name) throws JMSException {
    return Conversions.toText(entries().get(name));
  }

  @Override
  public void setString(String name, @Nullable String value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public byte @Nullable [] getBytes(String name) throws JMSException {
    return Conversions.toBytes(getObject(name));
  }

  @Override
  public void setBytes(String name, byte @Nullable [] value) throws JMSException {
    setObject(name, value);
  }
}
