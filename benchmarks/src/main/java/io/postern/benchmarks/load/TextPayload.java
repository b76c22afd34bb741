package io.postern.benchmarks.load;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;

/** Text, with twenty properties. */
final class TextPayload implements Payload {
  private final String text;

  TextPayload(int bytes) {
    text = SampleProperties.text(bytes);
  }

  @Override
  public Message create(Session session, long number) throws JMSException {
    return SampleProperties.set(session.createTextMessage(text), number);
  }

  @Override
  public boolean isWhole(Message message) throws JMSException {
    return message instanceof TextMessage received
        && text.equals(received.getText())
        && SampleProperties.areOn(message);
  }
}
