package io.postern.benchmarks.load;

import jakarta.jms.Message;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.core.JmsTemplate;

/** One {@link JmsTemplate} sends and another receives, each over a caching connection factory. */
final class SpringTemplates {
  private static final int RECEIVE_MS = 100;

  private SpringTemplates() {}

  static void wire(Traffic traffic) {
    JmsTemplate receiving = template(traffic);
    Payload expected = traffic.payload();
    traffic.trial.poll(
        () -> {
          Message message = receiving.receive(traffic.name);
          if (message != null) {
            traffic.verifier.arrived(0, expected.check(message));
          }
        });
    JmsTemplate sending = template(traffic);
    Payload payload = traffic.payload();
    traffic.repeatedly(
        () ->
            sending.send(
                traffic.name, session -> payload.create(session, traffic.verifier.next())));
  }

  private static JmsTemplate template(Traffic traffic) {
    CachingConnectionFactory cache = new CachingConnectionFactory(traffic.trial.factory());
    traffic.trial.atEnd(cache::destroy);
    JmsTemplate template = new JmsTemplate(cache);
    template.setSessionAcknowledgeMode(traffic.flow.sessionMode());
    template.setExplicitQosEnabled(true);
    template.setDeliveryPersistent(traffic.flow.persistent());
    template.setReceiveTimeout(RECEIVE_MS);
    return template;
  }
}
