package io.postern.server.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import org.apache.qpid.jms.JmsConnectionFactory;

/**
 * Qpid JMS reconnects by itself, though it is given only a follower's address. Messages may then
 * come again, but none may be missing.
 */
final class AmqpFailover extends SingleFlow {
  private final JMSContext context;
  private final Queue queue;
  private final JMSConsumer consumer;
  private long sent;

  AmqpFailover(String address) {
    String url =
        "failover:(amqp://%s)?failover.maxReconnectDelay=100&failover.nested.amqp.idleTimeout=2000";
    context = new JmsConnectionFactory(url.formatted(address)).createContext();
    queue = context.createQueue("AUTO");
    consumer = context.createConsumer(queue);
    start();
  }

  @Override
  void step(boolean sending) throws Exception {
    while (sending && sent - received() < DEPTH) {
      long calledNs = System.nanoTime();
      context.createProducer().send(queue, Long.toString(sent));
      sent++;
      confirmed(calledNs);
    }
    Message message = consumer.receive(Traffic.PATIENCE_MS);
    assertThat(message).as("the confirmed message %d", received()).isNotNull();
    arrived(Long.parseLong(message.getBody(String.class)));
    Thread.sleep(5);
  }

  @Override
  boolean isDrained() {
    return received() == sent;
  }

  @Override
  public void close() {
    super.close();
    context.close();
  }
}
