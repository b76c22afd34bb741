package io.postern.benchmarks.micro;

import io.postern.benchmarks.ScratchFolder;
import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/**
 * Non-persistent messages through the core and back, by {@code vm://}, so with no socket or sync.
 */
@SuppressWarnings("NullAway.Init") // JMH calls open.
public class CoreBenchmark extends MicroBenchmark {
  private final byte[] body = new byte[BODY_BYTES];
  private ScratchFolder folder;
  private QueueManager manager;
  private JMSContext jms;
  private Queue queue;
  private JMSProducer producer;
  private JMSConsumer consumer;

  @Setup
  public void open() throws IOException {
    folder = ScratchFolder.create();
    manager = QueueManager.builder("QM1").data(folder.path()).start();
    jms = new PosternConnectionFactory("vm://QM1").createContext();
    queue = jms.createQueue("ORDERS");
    producer = jms.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    consumer = jms.createConsumer(queue);
  }

  @Benchmark
  public Message oneAtATime() {
    producer.send(queue, body);
    return consumer.receive();
  }

  @Benchmark
  @OperationsPerInvocation(BATCH)
  public void hundredAtATime(Blackhole sink) {
    for (int sent = 0; sent < BATCH; sent++) {
      producer.send(queue, body);
    }
    for (int received = 0; received < BATCH; received++) {
      sink.consume(consumer.receive());
    }
  }

  @TearDown
  public void close() throws IOException {
    jms.close();
    manager.close();
    folder.close();
  }
}
