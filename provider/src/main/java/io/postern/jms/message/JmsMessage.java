package io.postern.jms.message;

import io.postern.jms.client.Errors;
import io.postern.transport.message.BodyType;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotReadableException;
import jakarta.jms.MessageNotWriteableException;
import java.nio.ByteBuffer;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A message with no body, and the base of those with one. One thread has it at a time. */
public class JmsMessage extends MessageProperties {
  /** Whether the body cannot be written, as after it was received. */
  boolean readOnly;

  /** The body as it arrived, until it is cleared. Sending it on needs no decoding. */
  @Nullable ByteBuffer receivedBody;

  JmsMessage() {}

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
