package io.postern.benchmarks.load;

import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.Session;

/** A map of twenty strings that share the body's size, with twenty properties. */
final class MapPayload implements Payload {
  private final String entry;

  MapPayload(int bytes) {
    entry = SampleProperties.text(bytes / SampleProperties.COUNT);
  }

  @Override
  public Message create(Session session, long number) throws JMSException {
    MapMessage message = session.createMapMessage();
    for (String name : SampleProperties.NAMES) {
      message.setString(name, entry);
    }
    return SampleProperties.set(message, number);
  }

  @Override
  public boolean isWhole(Message message) throws JMSException {
    for (String name : SampleProperties.NAMES) {
      if (!entry.equals(((MapMessage) message).getString(name))) {
        return false;
      }
    }
    return SampleProperties.areOn(message);
  }
}
