package io.postern.samples;

import io.postern.jms.PosternConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;

/** Answers the requests on the queue PRICES, from programs in any language, until it is stopped. */
public final class Responder {
  private Responder() {}

  public static void main(String[] args) throws JMSException {
    String url = args.length > 0 ? args[0] : "tcp://localhost:1414";
    try (JMSContext context =
        new PosternConnectionFactory(url).createContext(JMSContext.SESSION_TRANSACTED)) {
      JMSConsumer requests = context.createConsumer(context.createQueue("PRICES"));
      System.out.println("Waiting for requests");
      for (Message request; (request = requests.receive()) != null; ) {
        context
            .createProducer()
            .setJMSCorrelationID(request.getJMSMessageID())
            .send(request.getJMSReplyTo(), request.getBody(String.class) + " costs 3.20");
        context.commit();
      }
    }
  }
}
