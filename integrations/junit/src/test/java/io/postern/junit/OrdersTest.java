package io.postern.junit;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import org.junit.jupiter.api.Test;

@WithQueueManager(mqsc = "classpath:mq/orders.mqsc")
class OrdersTest {
  @Test
  void aRefusedOrderIsSetAside(ConnectionFactory factory) {
    JMSContext jms = factory.createContext(JMSContext.SESSION_TRANSACTED);
    jms.createProducer().send(jms.createQueue("ORDERS"), "order 1");
    jms.commit();

    jms.createConsumer(jms.createQueue("ORDERS")).receive(30_000);
    jms.rollback();

    JMSConsumer failed = jms.createConsumer(jms.createQueue("ORDERS.FAILED"));
    assertThat(failed.receiveBody(String.class, 30_000)).isEqualTo("order 1");
  }
}
