package io.postern.benchmarks.load;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Other destinations that a flow can run through. */
final class Topologies {
  private static final int QUEUES = 1000;

  private Topologies() {}

  static void topic(Traffic traffic) throws JMSException {
    for (int copy = 0; copy < traffic.flow.consumers(); copy++) {
      Session session = traffic.session();
      traffic.receive(session, session.createConsumer(session.createTopic(traffic.name)), copy);
    }
    traffic.sendAlong(Route.toSubscribers(traffic.name));
  }

  static void durableTopic(Traffic traffic) throws JMSException {
    for (int copy = 0; copy < traffic.flow.consumers(); copy++) {
      String subscriber = traffic.name + "-" + copy;
      traffic.trial.atEnd(() -> unsubscribe(traffic, subscriber));
      Connection connection = connectAs(traffic, subscriber);
      traffic.trial.atEnd(connection::close);
      Session session = Trial.session(connection, traffic.flow.sessionMode());
      Topic topic = session.createTopic(traffic.name);
      traffic.receive(session, session.createDurableSubscriber(topic, subscriber), copy);
    }
    traffic.sendAlong(Route.toSubscribers(traffic.name));
  }

  private static Connection connectAs(Traffic traffic, String clientId) throws JMSException {
    Connection connection = traffic.trial.factory().createConnection();
    connection.setClientID(clientId);
    connection.start();
    return connection;
  }

  private static void unsubscribe(Traffic traffic, String subscriber) throws JMSException {
    try (Connection connection = connectAs(traffic, subscriber)) {
      Trial.session(connection, Session.AUTO_ACKNOWLEDGE).unsubscribe(subscriber);
    }
  }

  /** The consumers are sessions of one connection, and each message matches one of them. */
  static void selectors(Traffic traffic) throws JMSException {
    int shards = traffic.flow.consumers();
    Connection connection = traffic.trial.connection();
    for (int shard = 0; shard < shards; shard++) {
      Session session = Trial.session(connection, traffic.flow.sessionMode());
      receiveShard(
          traffic, session.createConsumer(traffic.queue(session), "shard = " + shard), shard);
    }
    Session session = traffic.session();
    MessageProducer producer = traffic.producer(session, traffic.queue(session));
    Payload payload = traffic.payload();
    traffic.repeatedly(
        () -> {
          long number = traffic.verifier.next();
          Message message = payload.create(session, number);
          message.setIntProperty("shard", (int) (number % shards));
          producer.send(message);
        });
  }

  private static void receiveShard(Traffic traffic, MessageConsumer consumer, int shard) {
    Payload payload = traffic.payload();
    traffic.trial.receive(
        consumer::receive,
        message -> {
          long number = payload.check(message);
          if (number % traffic.flow.consumers() != shard) {
            throw new IllegalStateException("Message " + number + " went to shard " + shard);
          }
          traffic.verifier.arrived(0, number);
        });
  }

  /**
   * Each consuming session listens to its share of the queues, and each producer sends to its own.
   */
  static void manyQueues(Traffic traffic) throws JMSException {
    for (int index = 0; index < traffic.flow.consumers(); index++) {
      Connection connection = traffic.trial.connection();
      connection.stop();
      Session session = Trial.session(connection, traffic.flow.sessionMode());
      Payload payload = traffic.payload();
      for (Queue queue : share(traffic, session, index, traffic.flow.consumers())) {
        traffic.listen(session.createConsumer(queue), payload, 0);
      }
      connection.start();
    }
    for (int index = 0; index < traffic.flow.producers(); index++) {
      Session session = traffic.session();
      List<MessageProducer> producers = new ArrayList<>();
      for (Queue queue : share(traffic, session, index, traffic.flow.producers())) {
        producers.add(traffic.producer(session, queue));
      }
      Payload payload = traffic.payload();
      SplittableRandom random = new SplittableRandom(index);
      traffic.repeatedly(
          () ->
              producers
                  .get(random.nextInt(producers.size()))
                  .send(payload.create(session, traffic.verifier.next())));
    }
  }

  private static List<Queue> share(Traffic traffic, Session session, int index, int shares)
      throws JMSException {
    List<Queue> queues = new ArrayList<>();
    for (int queue = index; queue < QUEUES; queue += shares) {
      queues.add(session.createQueue(traffic.name + "." + queue));
    }
    return queues;
  }
}
