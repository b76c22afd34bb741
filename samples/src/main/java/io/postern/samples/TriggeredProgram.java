package io.postern.samples;

import io.postern.jms.PosternConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;

/** What a trigger monitor starts: it empties its queue and ends. See samples/triggered.mqsc. */
public final class TriggeredProgram {
  private TriggeredProgram() {}

  public static void main(String[] args) {
    ConnectionFactory factory = new PosternConnectionFactory(System.getenv("POSTERN_URL"));
    try (JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
      JMSConsumer consumer =
          context.createConsumer(context.createQueue(System.getenv("POSTERN_QUEUE")));
      String text;
      while ((text = consumer.receiveBody(String.class, 500)) != null) {
        System.out.println("The triggered program handled " + text);
        context.commit();
      }
    }
  }
}
