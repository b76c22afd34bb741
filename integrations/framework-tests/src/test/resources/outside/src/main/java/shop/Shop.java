package shop;

import io.postern.jms.PosternConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;

public final class Shop {
  public static void main(String[] arguments) {
    try (JMSContext jms = new PosternConnectionFactory(arguments[0]).createContext()) {
      Queue orders = jms.createQueue("ORDERS");
      jms.createProducer().send(orders, "order 1");
      System.out.println("Got " + jms.createConsumer(orders).receiveBody(String.class, 60_000));
    }
  }
}
