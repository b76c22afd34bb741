package io.postern.samples;

import io.postern.activation.Activator;
import io.postern.activation.TriggerMonitor;
import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;

/** Has a listener run only while its queue has messages. */
public final class ListenerActivation {
  private ListenerActivation() {}

  public static void main(String[] args) throws IOException, JMSException {
    String definitions =
        """
    DEFINE PROCESS(BILLING) REPLACE
    DEFINE QLOCAL(ORDERS) TRIGGER PROCESS(BILLING) +
           INITQ(SYSTEM.DEFAULT.INITIATION.QUEUE) REPLACE
    DEFINE QLOCAL(BILLS) REPLACE
    """;
    try (QueueManager manager = QueueManager.builder("BILLS").mqsc(definitions).start()) {
      PosternConnectionFactory factory = new PosternConnectionFactory(manager.url());
      TriggerMonitor monitor =
          new Activator(factory).handle("BILLING", ListenerActivation::bill).start();
      try (monitor;
          JMSContext context = factory.createContext()) {
        context.createProducer().send(context.createQueue("ORDERS"), "order 1");
        JMSConsumer bills = context.createConsumer(context.createQueue("BILLS"));
        System.out.println("Received " + bills.receiveBody(String.class));
      }
    }
  }

  /** The bill is sent and the order is consumed in one transaction. */
  private static void bill(Message order, Session session) throws JMSException {
    try (MessageProducer bills = session.createProducer(session.createQueue("BILLS"))) {
      bills.send(session.createTextMessage("the bill for " + order.getBody(String.class)));
    }
  }
}
