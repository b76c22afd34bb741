package io.postern.samples;

import io.postern.jms.PosternConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;

/** Receives messages until none has come for half a second. */
public final class Consumer {
  private Consumer() {}

  public static void main(String[] args) {
    String url = args.length > 0 ? args[0] : "vm://QM1";
    ConnectionFactory factory = new PosternConnectionFactory(url);
    try (JMSContext context = factory.createContext()) {
      JMSConsumer consumer = context.createConsumer(context.createQueue("ORDERS"));
      String text;
      while ((text = consumer.receiveBody(String.class, 500)) != null) {
        System.out.println("Received " + text);
      }
    }
  }
}
