package io.postern.jms.message;

import io.postern.transport.Utf8;
import io.postern.transport.message.BodyType;
import jakarta.jms.JMSException;
import jakarta.jms.TextMessage;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A message that holds a string, which travels as UTF-8. */
final class JmsTextMessage extends JmsMessage implements TextMessage {
  private @Nullable String text;

  @Override
  BodyType bodyType() {
    return BodyType.TEXT;
  }

  @Override
  @Nullable ByteBuffer encodeBody() {
    return text == null ? null : ByteBuffer.wrap(Utf8.encode(text));
  }

  @Override
  @Nullable Object body() {
    return getText();
  }

  @Override
  @SuppressWarnings("ByteBufferBackingArray") // An envelope's body is a view of its whole array.
  public @Nullable String getText() {
    if (text == null && receivedBody != null) {
      text = Utf8.decode(receivedBody.array(), receivedBody.position(), receivedBody.remaining());
    }
    return text;
  }

  @Override
  public void setText(@Nullable String text) throws JMSException {
    checkWritable();
    this.text = text;
  }

  @Override
  public void clearBody() {
    super.clearBody();
    text = null;
  }
}
