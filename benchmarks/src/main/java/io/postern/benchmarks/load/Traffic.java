package io.postern.benchmarks.load;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One run of a {@link Flow}. The driver's main thread wires it, and then each producer and consumer
 * has a thread.
 */
final class Traffic {
  /** How far producers may run ahead of consumers, so that the rate is a steady state. */
  private static final int MAX_IN_FLIGHT = 10_000;

  private static final int MAX_IN_FLIGHT_BYTES = 64 << 20;
  private static final int THROTTLE_PAUSE_NS = 200_000;
  private static final String DUPLICATE_ID = "JMS_Postern_DuplicateId";

  final Trial trial;
  final Flow flow;
  final DeliveryVerifier verifier;
  final int bytes;

  /** The name of its queue or topic. */
  final String name = Trial.uniqueName();

  private final List<Trial.Task> senders = new ArrayList<>();
  private volatile boolean sending = true;

  Traffic(Trial trial, Flow flow) {
    this.trial = trial;
    this.flow = flow;
    verifier = new DeliveryVerifier(flow.copies());
    bytes = trial.command().bytes();
  }

  Measurement run() throws Exception {
    // The check follows the closing of the consumers, so that it sees a late repeat too.
    trial.atEnd(verifier::check);
    flow.wiring().wire(this);
    List<Thread> producers =
        senders.stream().map(sender -> trial.start(() -> repeat(sender))).toList();
    Measurement measurement = trial.measure(verifier::received);
    sending = false;
    for (Thread producer : producers) {
      producer.join();
    }
    verifier.awaitArrivals();
    return measurement;
  }

  private void repeat(Trial.Task sender) throws Exception {
    int maxInFlight = Math.min(MAX_IN_FLIGHT, MAX_IN_FLIGHT_BYTES / bytes);
    while (sending) {
      sender.run();
      while (sending && verifier.inFlight() > maxInFlight) {
        LockSupport.parkNanos(THROTTLE_PAUSE_NS);
      }
    }
  }

  Payload payload() {
    return flow.payloads().apply(bytes);
  }

  Session session() throws JMSException {
    return trial.session(flow.sessionMode());
  }

  Queue queue(Session session) throws JMSException {
    return session.createQueue(name);
  }

  MessageProducer producer(Session session, @Nullable Destination destination) throws JMSException {
    MessageProducer producer = session.createProducer(destination);
    producer.setDeliveryMode(Flow.deliveryMode(flow.persistent()));
    return producer;
  }

  /** Adds a producer, as the task that it repeats. */
  void repeatedly(Trial.Task sender) {
    senders.add(sender);
  }

  /** Adds the flow's producers, each with a connection of its own. */
  void sendAlong(Route route) throws JMSException {
    for (int index = 0; index < flow.producers(); index++) {
      Session session = session();
      Destination target =
          route.published()
              ? session.createTopic(route.target())
              : session.createQueue(route.target());
      MessageProducer producer = producer(session, target);
      Payload payload = payload();
      Trial.Task send =
          () -> producer.send(keyedFor(route, payload.create(session, verifier.next())));
      repeatedly(session.getTransacted() ? () -> sendBatch(session, send) : send);
    }
  }

  private void sendBatch(Session session, Trial.Task send) throws Exception {
    for (int sent = 0; sent < flow.batch(); sent++) {
      send.run();
    }
    session.commit();
  }

  /** Gives a message a duplicate id that no other has, if its route asks for one. */
  Message keyedFor(Route route, Message message) throws JMSException {
    if (route.keyed()) {
      message.setStringProperty(DUPLICATE_ID, name + "." + message.getLongProperty(Payload.NUMBER));
    }
    return message;
  }

  /** Starts a thread that takes one copy of the messages, until its consumer is closed. */
  void receive(Session session, MessageConsumer consumer, int copy) throws JMSException {
    Payload payload = payload();
    boolean transacted = session.getTransacted();
    AtomicLong count = new AtomicLong();
    trial.receive(
        consumer::receive,
        message -> {
          long number = payload.check(message);
          if (transacted && count.incrementAndGet() % flow.batch() == 0) {
            session.commit();
          }
          verifier.arrived(copy, number);
        });
  }

  void listen(MessageConsumer consumer, Payload payload, int copy) throws JMSException {
    consumer.setMessageListener(
        message -> trial.attempt(() -> verifier.arrived(copy, payload.check(message))));
  }
}
