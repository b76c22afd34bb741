package io.postern.samples;

import io.postern.jms.PosternConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;

/** Asks a question, and has the answer sent to a temporary queue. */
public final class RequestReply {
  private RequestReply() {}

  public static void main(String[] args) throws JMSException {
    String url = args.length > 0 ? args[0] : "vm://QM1";
    ConnectionFactory factory = new PosternConnectionFactory(url);
    try (JMSContext client = factory.createContext();
        JMSContext service = factory.createContext()) {
      Queue prices = client.createQueue("PRICES");
      Queue replies = client.createTemporaryQueue();
      client.createProducer().setJMSReplyTo(replies).send(prices, "tea");

      Message request = service.createConsumer(prices).receive();
      service
          .createProducer()
          .setJMSCorrelationID(request.getJMSMessageID())
          .send(request.getJMSReplyTo(), request.getBody(String.class) + " costs 3.20");

      System.out.println(client.createConsumer(replies).receiveBody(String.class));
    }
  }
}
