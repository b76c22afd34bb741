package io.postern.jms.message;

import static java.util.function.Predicate.not;

import io.postern.transport.message.Descriptor;
import jakarta.jms.BytesMessage;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import jakarta.jms.StreamMessage;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads and stamps the messages of other providers, through the JMS interfaces alone. */
final class ForeignMessages {
  private static final Logger LOG = LoggerFactory.getLogger(ForeignMessages.class);

  private ForeignMessages() {}

  static JmsMessage copy(Message foreign) throws JMSException {
    rewind(foreign);
    MessageContent content = MessageContent.of(foreign, ObjectMessage::getObject);
    rewind(foreign);
    JmsMessage copy = Messages.create(content.bodyType());
    content.writeTo(copy);
    copy.setJMSReplyTo(foreign.getJMSReplyTo());
    for (Map.Entry<String, @Nullable Object> property :
        MessageContent.properties(foreign, not(JmsMessage.SET_BY_PROVIDER::contains)).entrySet()) {
      copy.setObjectProperty(property.getKey(), property.getValue());
    }
    return copy;
  }

  private static void rewind(Message foreign) throws JMSException {
    if (foreign instanceof BytesMessage bytes) {
      bytes.reset();
    } else if (foreign instanceof StreamMessage stream) {
      stream.reset();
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
