package io.postern.benchmarks.load;

import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;

/** The parts of JMS through which a flow of any shape can follow any route. */
enum Api implements Flow.Wiring {
  /** A {@code MessageProducer}, and a {@code MessageConsumer} that is asked for each message. */
  CLASSIC,
  CONTEXT,
  /** The classic API, with a {@code MessageListener}. */
  LISTENER;

  @Override
  public void wire(Traffic traffic) throws JMSException {
    wire(traffic, Route.through(traffic.name));
  }

  void wire(Traffic traffic, Route route) throws JMSException {
    for (int copy = 0; copy < route.queues().size(); copy++) {
      receive(traffic, route.queues().get(copy), copy);
    }
    if (this != CONTEXT) {
      traffic.sendAlong(route);
      return;
    }
    for (int index = 0; index < traffic.flow.producers(); index++) {
      sendInContext(traffic, route);
    }
  }

  /** Starts the flow's consumers on a queue, each with a connection of its own. */
  void receive(Traffic traffic, String queue, int copy) throws JMSException {
    for (int index = 0; index < traffic.flow.consumers(); index++) {
      if (this == CONTEXT) {
        receiveInContext(traffic, queue, copy);
        continue;
      }
      Session session = traffic.session();
      MessageConsumer consumer = session.createConsumer(session.createQueue(queue));
      if (this == LISTENER) {
        traffic.listen(consumer, traffic.payload(), copy);
      } else {
        traffic.receive(session, consumer, copy);
      }
    }
  }

  private static void receiveInContext(Traffic traffic, String queue, int copy) {
    JMSContext context = openContext(traffic);
    JMSConsumer consumer = context.createConsumer(context.createQueue(queue));
    Payload expected = traffic.payload();
    traffic.trial.receive(
        consumer::receive, message -> traffic.verifier.arrived(copy, expected.check(message)));
  }

  /** It makes a {@code JMSProducer} for each send, as programs do. */
  private static void sendInContext(Traffic traffic, Route route) {
    JMSContext context = openContext(traffic);
    Destination target =
        route.published()
            ? context.createTopic(route.target())
            : context.createQueue(route.target());
    BytesPayload payload = new BytesPayload(traffic.bytes);
    traffic.repeatedly(
        () -> {
          Message message = payload.fill(context.createBytesMessage(), traffic.verifier.next());
          context
              .createProducer()
              .setDeliveryMode(Flow.deliveryMode(traffic.flow.persistent()))
              .send(target, traffic.keyedFor(route, message));
        });
  }

  private static JMSContext openContext(Traffic traffic) {
    JMSContext context = traffic.trial.factory().createContext(traffic.flow.sessionMode());
    traffic.trial.atEnd(context::close);
    return context;
  }
}
