package io.postern.junit;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.QueueManager;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.io.IOException;
import org.junit.jupiter.api.Test;

@WithQueueManager(replicas = 3)
class FailoverTest {
  @Test
  void anOrderSurvivesTheLeader(ConnectionFactory factory, ReplicaGroup group) throws IOException {
    JMSContext jms = factory.createContext();
    jms.createProducer().send(jms.createQueue("ORDERS"), "order 1");
    QueueManager first = group.leader();

    group.killLeader();

    JMSConsumer orders = jms.createConsumer(jms.createQueue("ORDERS"));
    assertThat(orders.receiveBody(String.class, 30_000)).isEqualTo("order 1");
    group.restartKilled();
    assertThat(group.leader()).isNotSameAs(first);
  }
}
