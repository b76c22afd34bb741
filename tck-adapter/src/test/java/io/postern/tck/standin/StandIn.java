package io.postern.tck.standin;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.ts.lib.porting.TSJMSObjects;
import com.sun.ts.lib.porting.TSJMSObjectsInterface;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;

/** Finds its objects as the TCK's tests do. Only TckRunnerTest runs it. */
class StandIn {
  @Test
  void leavesMessage() throws Exception {
    putOnEmptyQueue();
  }

  @Test
  void leavesAnother() throws Exception {
    putOnEmptyQueue();
  }

  private static void putOnEmptyQueue() throws Exception {
    TSJMSObjectsInterface objects = TSJMSObjects.getJMSObjectsInstance();
    Queue queue = objects.getQueue("MY_QUEUE");
    try (JMSContext context =
        objects.getTopicConnectionFactory("DURABLE_SUB_CONNECTION_FACTORY").createContext()) {
      assertThat(context.getClientID()).isEqualTo("cts");
      assertThat(context.createBrowser(queue).getEnumeration().hasMoreElements()).isFalse();
      context.createProducer().send(queue, "left over");
    }
  }

  @Test
  void failsOnWrongPassword() throws Exception {
    TSJMSObjects.getJMSObjectsInstance()
        .getConnectionFactory("MyConnectionFactory")
        .createConnection(System.getProperty("user"), "wrong");
  }

  @Test
  @Disabled("The runner must not count this as passed")
  void isSkipped() {}
}
