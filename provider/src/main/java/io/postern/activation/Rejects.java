package io.postern.activation;

import io.postern.jms.error.Errors;
import io.postern.jms.message.MessageContent;
import io.postern.jms.session.JmsConnection;
import io.postern.transport.frame.ConnectionFrame.InquireDisposal;
import io.postern.transport.frame.ManagerFrame.DisposalQueues;
import io.postern.transport.message.Address;
import io.postern.transport.message.DeadLetterRule;
import io.postern.transport.message.PropertyNames;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Copies unusable messages to a backout or dead-letter queue. The copy is sent in the session's
 * transaction, so it commits with the removal of the original. The session's thread owns this.
 *
 * <p>The queue manager's own reject cannot do this job. It moves only a delivery of an open
 * consumer, whereas this also takes a reply that was never sent, and older queue managers lack it.
 */
public final class Rejects {

  private final JmsConnection connection;
  private final Session session;
  private final String queue;

  Rejects(JmsConnection connection, Session session, String queue) {
    this.connection = connection;
    this.session = session;
    this.queue = queue;
  }

  /** Moves a received message to its queue's BOQNAME, or failing that to the dead-letter queue. */
  public void backOut(Message message, int reason, String text) throws JMSException {
    DisposalQueues queues = inquire();
    String sentTo = sentTo(message);
    addDeadLetterProperties(message, reason, text, Address.queue(queue).toString());
    DeadLetterRule.setAside(
        queues.backoutQueue(),
        text,
        name -> {
          try {
            send(message, sentTo, name);
            return null;
          } catch (JMSException refused) {
            return String.valueOf(refused.getMessage());
          }
        },
        cause -> {
          message.setStringProperty(PropertyNames.DEAD_TEXT, cause);
          sendDeadLetter(message, sentTo, queues);
          return true;
        });
  }

  /** Moves a message that is of no use at a destination to the dead-letter queue. */
  public void deadLetter(Message message, int reason, String text, String destination)
      throws JMSException {
    addDeadLetterProperties(message, reason, text, destination);
    sendDeadLetter(message, sentTo(message), inquire());
  }

  /** The queue's BOTHRESH if it has been set, and zero if it is the default. */
  public int backoutThreshold() throws JMSException {
    return inquire().backoutThreshold();
  }

  private DisposalQueues inquire() throws JMSException {
    return (DisposalQueues)
        Errors.get(() -> connection.client().call(request -> new InquireDisposal(request, queue)));
  }

  private void sendDeadLetter(Message message, String sentTo, DisposalQueues queues)
      throws JMSException {
    // A copy on the queue that it came from would go round for ever.
    if (queues.deadLetterQueue().isEmpty() || queues.deadLetterQueue().equals(queue)) {
      throw new JMSException(
          "A message of %s cannot be dead-lettered, so it stays. Set DEADQ to another queue"
              .formatted(queue));
    }
    send(message, sentTo, queues.deadLetterQueue());
  }

  /** The queue that a message was addressed to, which the next send overwrites. */
  private static String sentTo(Message message) throws JMSException {
    return message.getJMSDestination() instanceof Queue addressed ? addressed.getQueueName() : "";
  }

  private void send(Message message, String sentTo, String target) throws JMSException {
    // The target streams to this queue, and would do so again. The queue manager's backout will
    // not.
    if (target.equals(sentTo)) {
      throw new JMSException(
          "A message of %s has come from %s, and would go round for ever if it went back there"
              .formatted(queue, target));
    }
    try (MessageProducer producer = session.createProducer(session.createQueue(target))) {
      producer.send(message, message.getJMSDeliveryMode(), message.getJMSPriority(), 0);
    }
  }

  private static void addDeadLetterProperties(
      Message message, int reason, String text, String destination) throws JMSException {
    Map<String, @Nullable Object> properties = MessageContent.properties(message, name -> true);
    // The sender asked for reports on the original, and must get none on the copy.
    PropertyNames.REPORTS.forEach(properties::remove);
    properties.remove("JMSXDeliveryCount");
    properties.remove("JMSXAppID");
    properties.put(PropertyNames.DEAD_USER, properties.remove("JMSXUserID"));
    properties.put(PropertyNames.DEAD_MESSAGE_ID, message.getJMSMessageID());
    DeadLetterRule.mark(properties, reason, text, destination);
    message.clearProperties();
    for (Map.Entry<String, @Nullable Object> property : properties.entrySet()) {
      message.setObjectProperty(property.getKey(), property.getValue());
    }
  }
}
