package io.postern.server.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.Queue;

/** With {@code AUTO_ACKNOWLEDGE}, only the last message may come again, and it must be marked. */
final class AutoAcknowledged extends SingleFlow {
  private final JMSContext sending;
  private final JMSContext receiving;
  private final Queue queue;
  private final JMSConsumer consumer;
  private long sent;

  AutoAcknowledged(String url, String queueName) {
    PosternConnectionFactory factory = new PosternConnectionFactory(Traffic.patient(url));
    sending = factory.createContext();
    receiving = factory.createContext();
    queue = sending.createQueue(queueName);
    consumer = receiving.createConsumer(queue);
    start();
  }

  @Override
  void step(boolean send) throws Exception {
    while (send && sent - received() < DEPTH) {
      long calledNs = System.nanoTime();
      Traffic.untilAccepted(() -> sending.createProducer().send(queue, Long.toString(sent)));
      sent++;
      confirmed(calledNs);
    }
    Message message = consumer.receive(Traffic.PATIENCE_MS);
    assertThat(message).as("the confirmed message %d", received()).isNotNull();
    long number = Long.parseLong(message.getBody(String.class));
    if (number == received() - 1) {
      assertThat(message.getJMSRedelivered()).as("the repeat of %d is marked", number).isTrue();
    } else {
      assertThat(number).as("the next acknowledged automatically").isEqualTo(received());
      setReceived(number + 1);
    }
    Thread.sleep(10);
  }

  @Override
  boolean isDrained() {
    return received() == sent;
  }

  @Override
  public void close() {
    super.close();
    sending.close();
    receiving.close();
  }
}
