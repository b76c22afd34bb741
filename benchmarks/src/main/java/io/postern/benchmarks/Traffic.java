package io.postern.benchmarks;

import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.Random;

/**
 * Fills or drains a queue through the plain JMS API. Arguments: factory class, URL, {@code fill} or
 * {@code drain}, and the number of messages. A drain fails if a message is missing, repeated or out
 * of order.
 */
public final class Traffic {
  private static final int BODY_BYTES = 1024;
  private static final int BATCH = 500;
  private static final int PATIENCE_MS = 60_000;

  private Traffic() {}

  public static void main(String[] arguments) throws ReflectiveOperationException {
    ConnectionFactory factory =
        Class.forName(arguments[0])
            .asSubclass(ConnectionFactory.class)
            .getConstructor(String.class)
            .newInstance(arguments[1]);
    int messages = Integer.parseInt(arguments[3]);
    try (Connection connection = factory.createConnection()) {
      connection.start();
      if (arguments[2].equals("fill")) {
        fill(connection.createSession(Session.SESSION_TRANSACTED), messages);
      } else {
        drain(connection.createSession(Session.DUPS_OK_ACKNOWLEDGE), messages);
      }
    } catch (JMSException e) {
      System.out.println(e);
      System.exit(1);
    }
    System.exit(0);
  }

  private static void fill(Session session, int messages) throws JMSException {
    byte[] body = new byte[BODY_BYTES];
    new Random().nextBytes(body);
    MessageProducer producer = session.createProducer(session.createQueue(Product.QUEUE));
    for (int number = 1; number <= messages; number++) {
      BytesMessage message = session.createBytesMessage();
      message.writeBytes(body);
      message.setIntProperty("number", number);
      producer.send(message);
      if (number % BATCH == 0 || number == messages) {
        session.commit();
      }
    }
  }

  private static void drain(Session session, int messages) throws JMSException {
    MessageConsumer consumer = session.createConsumer(session.createQueue(Product.QUEUE));
    for (int number = 1; number <= messages; number++) {
      Message message = consumer.receive(PATIENCE_MS);
      if (message == null || message.getIntProperty("number") != number) {
        throw new JMSException("Message " + number + " did not come in its turn");
      }
    }
  }
}
