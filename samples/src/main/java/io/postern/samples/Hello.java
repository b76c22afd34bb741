package io.postern.samples;

import io.postern.jms.PosternConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;

/** Sends a message and receives it. */
public final class Hello {
  private Hello() {}

  public static void main(String[] args) {
    String url = args.length > 0 ? args[0] : "tcp://localhost:1414";
    try (JMSContext context = new PosternConnectionFactory(url).createContext()) {
      Queue queue = context.createQueue("GREETINGS");
      context.createProducer().send(queue, "Hello, Postern");
      System.out.println(context.createConsumer(queue).receiveBody(String.class, 30_000));
    }
  }
}
