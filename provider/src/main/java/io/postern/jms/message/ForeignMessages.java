package io.postern.jms.message;

import io.postern.transport.message.Descriptor;
import jakarta.jms.BytesMessage;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageEOFException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.util.Enumeration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads and stamps the messages of other providers, through the JMS interfaces alone. */
final class ForeignMessages {
  private static final Logger LOG = LoggerFactory.getLogger(ForeignMessages.class);

  private ForeignMessages() {}

  static JmsMessage copy(Message foreign) throws JMSException {
    JmsMessage copy = copyBody(foreign);
    copy.setJMSCorrelationID(foreign.getJMSCorrelationID());
    copy.setJMSReplyTo(foreign.getJMSReplyTo());
    copy.setJMSType(foreign.getJMSType());
    for (Enumeration<?> names = foreign.getPropertyNames(); names.hasMoreElements(); ) {
      String name = (String) names.nextElement();
      if (!MessageProperties.SET_BY_PROVIDER.contains(name)) {
        copy.setObjectProperty(name, foreign.getObjectProperty(name));
      }
    }
    return copy;
  }

  private static JmsMessage copyBody(Message foreign) throws JMSException {
    if (foreign instanceof TextMessage text) {
      JmsTextMessage copy = new JmsTextMessage();
      copy.setText(text.getText());
      return copy;
    } else if (foreign instanceof ObjectMessage object) {
      JmsObjectMessage copy = new JmsObjectMessage();
      copy.setObject(object.getObject());
      return copy;
    } else if (foreign instanceof MapMessage map) {
      JmsMapMessage copy = new JmsMapMessage();
      for (Enumeration<?> names = map.getMapNames(); names.hasMoreElements(); ) {
        String name = (String) names.nextElement();
        copy.setObject(name, map.getObject(name));
      }
      return copy;
    } else if (foreign instanceof BytesMessage bytes) {
      return copyBytes(bytes);
    }
    return foreign instanceof StreamMessage stream ? copyStream(stream) : new JmsMessage();
  }

  private static JmsMessage copyBytes(BytesMessage foreign) throws JMSException {
    JmsBytesMessage copy = new JmsBytesMessage();
    foreign.reset();
    byte[] content = new byte[Math.toIntExact(foreign.getBodyLength())];
    foreign.readBytes(content);
    foreign.reset();
    copy.writeBytes(content);
    return copy;
  }

  private static JmsMessage copyStream(StreamMessage foreign) throws JMSException {
    JmsStreamMessage copy = new JmsStreamMessage();
    foreign.reset();
    try {
      while (true) {
        copy.writeObject(foreign.readObject());
      }
    } catch (MessageEOFException end) {
      foreign.reset();
      return copy;
    }
  }

  static void stamp(Message foreign, Descriptor sent, Destination to) throws JMSException {
    foreign.setJMSMessageID(sent.id().toString());
    foreign.setJMSTimestamp(sent.timestamp());
    foreign.setJMSDeliveryMode(Messages.deliveryMode(sent));
    foreign.setJMSExpiration(sent.expiration());
    foreign.setJMSPriority(sent.priority());
    try {
      foreign.setJMSDeliveryTime(Messages.deliveryTime(sent));
    } catch (AbstractMethodError e) {
      LOG.debug("A message of a JMS 1.1 provider has no delivery time", e);
    }
    try {
      foreign.setJMSDestination(to);
    } catch (InvalidDestinationException e) {
      LOG.debug("A foreign message takes only its own provider's destinations", e);
    }
  }
}
