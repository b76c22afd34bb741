package io.postern.jms.message;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.postern.transport.message.BodyType;
import io.postern.transport.message.Values;
import jakarta.jms.JMSException;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.StreamMessage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message that holds a sequence of values. A read that fails leaves the value to be read again.
 */
final class JmsStreamMessage extends JmsMessage implements StreamMessage {
  private static final int NOT_STARTED = -1;

  private @Nullable List<@Nullable Object> values;
  private int next;

  /** How much of the next value {@link #readBytes} has given out. */
  private int bytesRead = NOT_STARTED;

  @Override
  BodyType bodyType() {
    return BodyType.STREAM;
  }

  @Override
  ByteBuffer encodeBody() {
    ByteBuf out = Unpooled.buffer();
    if (values != null) {
      values.forEach(value -> Values.write(out, value));
    }
    return out.nioBuffer();
  }

  @Override
  Object body() throws JMSException {
    throw new MessageFormatException("A StreamMessage has no single body. Read its values in turn");
  }

  private List<@Nullable Object> values() throws JMSException {
    if (values == null) {
      List<@Nullable Object> decoded = new ArrayList<>();
      ByteBuf in =
          receivedBody == null ? Unpooled.EMPTY_BUFFER : Unpooled.wrappedBuffer(receivedBody);
      try {
        while (in.isReadable()) {
          decoded.add(Values.read(in));
        }
      } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
        throw malformed(e);
      }
      values = decoded;
    }
    return values;
  }

  private @Nullable Object current() throws JMSException {
    checkReadable();
    if (next == values().size()) {
      throw new MessageEOFException("The stream has no more values");
    }
    return values().get(next);
  }

  private @Nullable Object peek() throws JMSException {
    if (bytesRead != NOT_STARTED) {
      throw new MessageFormatException("A byte array is partly read. Finish it with readBytes");
    }
    return current();
  }

  private <T extends @Nullable Object> T advance(T value) {
    next++;
    bytesRead = NOT_STARTED;
    return value;
  }

  @Override
  public void reset() {
    readOnly = true;
    next = 0;
    bytesRead = NOT_STARTED;
  }

  @Override
  public void clearBody() {
    reset();
    super.clearBody();
    values = null;
  }

  @Override
  public int readBytes(byte[] into) throws JMSException {
    byte[] field = Conversions.toBytes(current());
    if (field == null || bytesRead == field.length) {
      return advance(-1);
    }
    int from = Math.max(0, bytesRead);
    int count = Math.min(into.length, field.length - from);
    System.arraycopy(field, from, into, 0, count);
    bytesRead = from + count;
    return count < into.length ? advance(count) : count;
  }

  @Override
  public @Nullable Object readObject() throws JMSException {
    Object value = Conversions.item(peek());
    next++;
    return value;
  }

  @Override
  public @Nullable String readString() throws JMSException {
    String value = Conversions.toText(peek());
    next++;
    return value;
  }

  @Override
  public void writeObject(@Nullable Object value) throws JMSException {
    checkWritable();
    values().add(Conversions.item(value));
  }

  @Override
  public void writeBytes(byte[] value, int offset, int length) throws JMSException {
    checkWritable();
    values().add(Conversions.slice(value, offset, length));
  }

  @Override
  public boolean readBoolean() throws JMSException {
    return advance(Conversions.toBoolean(peek()));
  }

  @Override
  public byte readByte() throws JMSException {
    return advance(Conversions.toByte(peek()));
  }

  @Override
  public short readShort() throws JMSException {
    return advance(Conversions.toShort(peek()));
  }

  @Override
  public int readInt() throws JMSException {
    return advance(Conversions.toInt(peek()));
  }

  @Override
  public long readLong() throws JMSException {
    return advance(Conversions.toLong(peek()));
  }

  @Override
  public float readFloat() throws JMSException {
    return advance(Conversions.toFloat(peek()));
  }

  @Override
  public double readDouble() throws JMSException {
    return advance(Conversions.toDouble(peek()));
  }

  @Override
  public char readChar() throws JMSException {
    return advance(Conversions.toChar(peek()));
  }

  @Override
  public void writeBoolean(boolean value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeByte(byte value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeShort(short value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeInt(int value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeLong(long value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeFloat(float value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeDouble(double value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeChar(char value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeString(@Nullable String value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeBytes(byte @Nullable [] value) throws JMSException {
    writeObject(value);
  }
}
