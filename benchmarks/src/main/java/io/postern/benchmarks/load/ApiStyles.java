package io.postern.benchmarks.load;

import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.concurrent.Semaphore;

/** Other ways in which JMS lets one producer and one consumer use a queue. */
final class ApiStyles {
  private static final int UNCONFIRMED_SENDS = 1000;

  private ApiStyles() {}

  static void completionListener(Traffic traffic) throws JMSException {
    traffic.receiveFromQueue();
    Session session = traffic.session();
    MessageProducer producer = traffic.producer(session, traffic.queue(session));
    Payload payload = traffic.payload();
    Confirmations confirmations =
        new Confirmations(traffic.trial, new Semaphore(UNCONFIRMED_SENDS));
    traffic.repeatedly(
        () -> {
          Message message = payload.create(session, traffic.verifier.next());
          confirmations.room().acquire();
          producer.send(message, confirmations);
        });
  }

  static void messageListener(Traffic traffic) throws JMSException {
    Session session = traffic.session();
    traffic.listen(session.createConsumer(traffic.queue(session)), traffic.payload());
    traffic.sendTo(traffic::queue);
  }

  /** It makes a {@link JMSProducer} for each send, as programs do. */
  static void context(Traffic traffic) {
    JMSContext receiving = openContext(traffic);
    JMSConsumer consumer = receiving.createConsumer(receiving.createQueue(traffic.name));
    Payload expected = traffic.payload();
    traffic.trial.receive(
        consumer::receive, message -> traffic.verifier.arrived(0, expected.check(message)));
    JMSContext sending = openContext(traffic);
    Queue queue = sending.createQueue(traffic.name);
    BytesPayload payload = new BytesPayload(traffic.bytes);
    traffic.repeatedly(
        () ->
            sending
                .createProducer()
                .setDeliveryMode(Flow.deliveryMode(traffic.flow.persistent()))
                .send(queue, payload.fill(sending.createBytesMessage(), traffic.verifier.next())));
  }

  private static JMSContext openContext(Traffic traffic) {
    JMSContext context = traffic.trial.factory().createContext(traffic.flow.sessionMode());
    traffic.trial.atEnd(context::close);
    return context;
  }

  /** Each session sends a message, since a client need not tell its server of an unused one. */
  static void sessionEach(Traffic traffic) throws JMSException {
    traffic.receiveFromQueue();
    Connection connection = traffic.trial.connection();
    Payload payload = traffic.payload();
    traffic.repeatedly(() -> sendInNewSession(traffic, connection, payload));
  }

  static void connectionEach(Traffic traffic) throws JMSException {
    traffic.receiveFromQueue();
    Payload payload = traffic.payload();
    traffic.repeatedly(
        () -> {
          try (Connection connection = traffic.trial.factory().createConnection()) {
            sendInNewSession(traffic, connection, payload);
          }
        });
  }

  private static void sendInNewSession(Traffic traffic, Connection connection, Payload payload)
      throws JMSException {
    try (Session session = Trial.session(connection, traffic.flow.sessionMode())) {
      traffic
          .producer(session, traffic.queue(session))
          .send(payload.create(session, traffic.verifier.next()));
    }
  }

  private record Confirmations(Trial trial, Semaphore room) implements CompletionListener {
    @Override
    public void onCompletion(Message message) {
      room.release();
    }

    @Override
    public void onException(Message message, Exception cause) {
      trial.fail(cause);
    }
  }
}
