package io.postern.jms.message;

import io.postern.jms.error.Errors;
import io.postern.transport.message.BodyType;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message that holds bytes, with numbers as {@code DataOutput} writes them. */
final class JmsBytesMessage extends JmsMessage implements BytesMessage {
  private static final int FIRST_CAPACITY = 64;
  private static final ByteBuffer EMPTY = ByteBuffer.allocate(0);

  /** Written up to its position; or, once read-only, read from there. Null until first used. */
  private @Nullable ByteBuffer buffer;

  /** Uses an array as the body written so far, without copying it. */
  JmsBytesMessage wrapping(byte[] bytes) {
    buffer = ByteBuffer.wrap(bytes).position(bytes.length);
    return this;
  }

  @Override
  BodyType bodyType() {
    return BodyType.BYTES;
  }

  @Override
  ByteBuffer encodeBody() {
    return readOnly ? content().duplicate().rewind() : content().duplicate().flip();
  }

  @Override
  @SuppressWarnings("ByteBufferBackingArray") // Every buffer here is on the heap.
  @Nullable Object body() {
    ByteBuffer whole = encodeBody();
    return whole.hasRemaining()
        ? Conversions.slice(whole.array(), whole.arrayOffset(), whole.limit())
        : null;
  }

  @Override
  @SuppressWarnings({"rawtypes", "unchecked"}) // As the interface has it.
  public boolean isBodyAssignableTo(Class type) {
    return !encodeBody().hasRemaining() || type.isAssignableFrom(byte[].class);
  }

  @Override
  public <T> @Nullable T getBody(Class<T> type) throws JMSException {
    reset();
    return super.getBody(type);
  }

  private ByteBuffer content() {
    if (buffer == null) {
      buffer = (receivedBody != null ? receivedBody : EMPTY).slice();
    }
    return buffer;
  }

  private ByteBuffer reading(int bytes) throws JMSException {
    checkReadable();
    if (content().remaining() < bytes) {
      throw new MessageEOFException("The body has fewer than " + bytes + " bytes left");
    }
    return content();
  }

  private ByteBuffer writing(int bytes) throws JMSException {
    checkWritable();
    if (buffer == null) {
      buffer = ByteBuffer.allocate(Math.max(FIRST_CAPACITY, bytes));
    } else if (buffer.remaining() < bytes) {
      int capacity = Math.max(2 * buffer.capacity(), Math.addExact(buffer.position(), bytes));
      buffer = ByteBuffer.allocate(capacity).put(buffer.flip());
    }
    return buffer;
  }

  @Override
  public void reset() {
    buffer = readOnly ? content().rewind() : content().flip();
    readOnly = true;
  }

  @Override
  public void clearBody() {
    super.clearBody();
    buffer = null;
  }

  @Override
  public long getBodyLength() throws JMSException {
    return reading(0).limit();
  }

  @Override
  public boolean readBoolean() throws JMSException {
    return readByte() != 0;
  }

  @Override
  public byte readByte() throws JMSException {
    return reading(Byte.BYTES).get();
  }

  @Override
  public int readUnsignedByte() throws JMSException {
    return Byte.toUnsignedInt(readByte());
  }

  @Override
  public int readUnsignedShort() throws JMSException {
    return Short.toUnsignedInt(readShort());
  }

  @Override
  public short readShort() throws JMSException {
    return reading(Short.BYTES).getShort();
  }

  @Override
  public char readChar() throws JMSException {
    return reading(Character.BYTES).getChar();
  }

  @Override
  public int readInt() throws JMSException {
    return reading(Integer.BYTES).getInt();
  }

  @Override
  public long readLong() throws JMSException {
    return reading(Long.BYTES).getLong();
  }

  @Override
  public float readFloat() throws JMSException {
    return reading(Float.BYTES).getFloat();
  }

  @Override
  public double readDouble() throws JMSException {
    return reading(Double.BYTES).getDouble();
  }

  @Override
  public String readUTF() throws JMSException {
    ByteBuffer in = reading(Short.BYTES);
    byte[] encoded = new byte[Short.BYTES + Short.toUnsignedInt(in.getShort(in.position()))];
    reading(encoded.length).get(in.position(), encoded);
    try {
      String text = new DataInputStream(new ByteArrayInputStream(encoded)).readUTF();
      in.position(in.position() + encoded.length);
      return text;
    } catch (IOException e) {
      throw malformed(e);
    }
  }

  @Override
  public int readBytes(byte[] value) throws JMSException {
    return readBytes(value, value.length);
  }

  @Override
  public int readBytes(byte[] value, int length) throws JMSException {
    ByteBuffer in = reading(0);
    Objects.checkFromIndexSize(0, length, value.length);
    if (!in.hasRemaining()) {
      return -1;
    }
    int count = Math.min(length, in.remaining());
    in.get(value, 0, count);
    return count;
  }

  @Override
  public void writeBoolean(boolean value) throws JMSException {
    writeByte((byte) (value ? 1 : 0));
  }

  @Override
  public void writeByte(byte value) throws JMSException {
    writing(Byte.BYTES).put(value);
  }

  @Override
  public void writeShort(short value) throws JMSException {
    writing(Short.BYTES).putShort(value);
  }

  @Override
  public void writeChar(char value) throws JMSException {
    writing(Character.BYTES).putChar(value);
  }

  @Override
  public void writeInt(int value) throws JMSException {
    writing(Integer.BYTES).putInt(value);
  }

  @Override
  public void writeLong(long value) throws JMSException {
    writing(Long.BYTES).putLong(value);
  }

  @Override
  public void writeFloat(float value) throws JMSException {
    writing(Float.BYTES).putFloat(value);
  }

  @Override
  public void writeDouble(double value) throws JMSException {
    writing(Double.BYTES).putDouble(value);
  }

  @Override
  public void writeUTF(String value) throws JMSException {
    checkWritable();
    ByteArrayOutputStream encoded = new ByteArrayOutputStream();
    try {
      new DataOutputStream(encoded).writeUTF(value);
    } catch (IOException e) {
      throw Errors.caused(
          new MessageFormatException("writeUTF takes at most 65,535 bytes. Use writeBytes"), e);
    }
    writeBytes(encoded.toByteArray());
  }

  @Override
  public void writeBytes(byte[] value) throws JMSException {
    writeBytes(value, 0, value.length);
  }

  @Override
  public void writeBytes(byte[] value, int offset, int length) throws JMSException {
    checkWritable();
    if (buffer == null) {
      wrapping(Conversions.slice(value, offset, length)); // Most bodies are one array.
    } else {
      Objects.checkFromIndexSize(offset, length, value.length);
      writing(length).put(value, offset, length);
    }
  }

  @Override
  public void writeObject(Object value) throws JMSException {
    checkWritable();
    Objects.requireNonNull(value, "A BytesMessage cannot hold null");
    if (value instanceof byte[] bytes) {
      writeBytes(bytes);
    } else if (value instanceof String text) {
      writeUTF(text);
    } else if (value instanceof Boolean truth) {
      writeBoolean(truth);
    } else if (value instanceof Character letter) {
      writeChar(letter);
    } else if (value instanceof Byte number) {
      writeByte(number);
    } else if (value instanceof Short number) {
      writeShort(number);
    } else if (value instanceof Integer number) {
      writeInt(number);
    } else if (value instanceof Long number) {
      writeLong(number);
    } else if (value instanceof Float number) {
      writeFloat(number);
    } else if (value instanceof Double number) {
      writeDouble(number);
    } else {
      throw new MessageFormatException(
          "A BytesMessage cannot hold a " + value.getClass().getName());
    }
  }
}
