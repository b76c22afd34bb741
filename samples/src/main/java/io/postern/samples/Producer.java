package io.postern.samples;

import io.postern.jms.PosternConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;

/** Sends three messages. Each is on disk by the time that its send returns. */
public final class Producer {
  private Producer() {}

  public static void main(String[] args) {
    String url = args.length > 0 ? args[0] : "vm://QM1";
    ConnectionFactory factory = new PosternConnectionFactory(url);
    try (JMSContext context = factory.createContext()) {
      Queue orders = context.createQueue("ORDERS");
      for (int number = 1; number <= 3; number++) {
        context.createProducer().send(orders, "order " + number);
        System.out.println("Sent order " + number);
      }
    }
  }
}
