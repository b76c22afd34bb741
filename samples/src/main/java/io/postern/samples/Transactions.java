package io.postern.samples;

import io.postern.jms.PosternConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;

/** Receives one message and sends another as a single step, which is first rolled back. */
public final class Transactions {
  private Transactions() {}

  public static void main(String[] args) throws JMSException {
    String url = args.length > 0 ? args[0] : "vm://QM1";
    ConnectionFactory factory = new PosternConnectionFactory(url);
    try (JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
      Queue invoices = context.createQueue("INVOICES");
      Queue payments = context.createQueue("PAYMENTS");
      context.createProducer().send(invoices, "invoice 7");
      context.commit();

      JMSConsumer consumer = context.createConsumer(invoices);
      context
          .createProducer()
          .send(payments, "a wrong payment of " + consumer.receiveBody(String.class));
      context.rollback();

      Message again = consumer.receive();
      System.out.println("Redelivered: " + again.getJMSRedelivered());
      context.createProducer().send(payments, "the payment of " + again.getBody(String.class));
      context.commit();

      System.out.println("Received " + context.createConsumer(payments).receiveBody(String.class));
      context.commit();
    }
  }
}
