package io.postern.benchmarks.load;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Random bytes, which are the same for the same length. */
final class BytesPayload implements Payload {
  private final byte[] body;
  private final byte[] buffer;

  BytesPayload(int bytes) {
    body = new byte[bytes];
    buffer = new byte[bytes];
    new SplittableRandom(bytes).nextBytes(body);
  }

  @Override
  public Message create(Session session, long number) throws JMSException {
    return fill(session.createBytesMessage(), number);
  }

  Message fill(BytesMessage message, long number) throws JMSException {
    message.writeBytes(body);
    message.setLongProperty(NUMBER, number);
    return message;
  }

  @Override
  public boolean isWhole(Message message) throws JMSException {
    return message instanceof BytesMessage bytes
        && bytes.getBodyLength() == body.length
        && bytes.readBytes(buffer) == body.length
        && Arrays.equals(buffer, body);
  }
}
