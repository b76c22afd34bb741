package io.postern.samples;

import io.postern.jms.PosternConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Topic;

/** Publishes to a live subscriber, and to a durable one that is away at the time. */
public final class PublishSubscribe {
  private PublishSubscribe() {}

  public static void main(String[] args) {
    String url = args.length > 0 ? args[0] : "vm://QM1";
    ConnectionFactory factory = new PosternConnectionFactory(url);
    try (JMSContext context = factory.createContext()) {
      Topic europe = context.createTopic("prices/eu");
      JMSConsumer live = context.createConsumer(europe);
      context.createSharedDurableConsumer(europe, "audit").close();

      context.createProducer().send(europe, "tea 3.20");

      System.out.println("The live subscriber got " + live.receiveBody(String.class));
      try (JMSConsumer audit = context.createSharedDurableConsumer(europe, "audit")) {
        System.out.println("The durable subscriber got " + audit.receiveBody(String.class));
      }
      context.unsubscribe("audit");
    }
  }
}
