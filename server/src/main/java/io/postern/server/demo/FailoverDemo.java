package io.postern.server.demo;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.manager.internal.LocalGroup;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import java.io.IOException;
import java.util.List;

/** A group of three replicas loses its leader, and a connected program goes on. */
record FailoverDemo(DemoRun demo) {
  void run() throws IOException, JMSException {
    demo.heading("A queue manager survives the loss of a replica");
    LocalGroup group = demo.openGroup("BANK", "DEFINE QLOCAL(PAYMENTS) REPLACE");
    QueueManager first = group.leader();
    demo.say("BANK", "starts as three replicas, and the one on port " + first.port() + " leads");
    try (JMSContext context = new PosternConnectionFactory(group.url()).createContext()) {
      Queue payments = context.createQueue("PAYMENTS");
      send(context, payments, "payment 1");
      group.kill(first);
      demo.say("BANK", "its leader is killed");
      send(context, payments, "payment 2");
      demo.say("BANK", "the replica on port " + group.leader().port() + " leads now");
      JMSConsumer consumer = context.createConsumer(payments);
      for (String text : List.of("payment 1", "payment 2")) {
        DemoRun.check(consumer.receiveBody(String.class, DemoRun.TIMEOUT_MS), text);
        demo.say("BANK", "the program receives \"%s\", on the same connection".formatted(text));
      }
    }
  }

  private void send(JMSContext context, Queue queue, String text) throws JMSException {
    context.createProducer().send(queue, text);
    demo.say("BANK", "a program sends \"%s\" to %s".formatted(text, queue.getQueueName()));
  }
}
