package io.postern.benchmarks.load;

import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.concurrent.Semaphore;

/** Other ways in which JMS lets one producer and one consumer use a queue. */
final class ApiStyles {
  private static final int UNCONFIRMED_SENDS = 1000;

  private ApiStyles() {}

  static void completionListener(Traffic traffic) throws JMSException {
    Api.CLASSIC.receive(traffic, traffic.name, 0);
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

  /** Each session sends a message, since a client need not tell its server of an unused one. */
  static void sessionEach(Traffic traffic) throws JMSException {
    Api.CLASSIC.receive(traffic, traffic.name, 0);
    Connection connection = traffic.trial.connection();
    Payload payload = traffic.payload();
    traffic.repeatedly(() -> sendInNewSession(traffic, connection, payload));
  }

  static void connectionEach(Traffic traffic) throws JMSException {
    Api.CLASSIC.receive(traffic, traffic.name, 0);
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
