package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import io.postern.server.testing.ServerProcess;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.TransactionRolledBackRuntimeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * Numbered persistent messages, from several senders to one transacted receiver. Each sender goes
 * on only once its last number is confirmed, so the receiver must commit exactly 0, 1, 2 and so on
 * from each: a gap is a lost message, and a repeat is a duplicate or a revived receive.
 *
 * <p>The test's thread owns it, and each sender and the receiver has a thread of its own.
 */
final class Traffic implements AutoCloseable {
  /** The receiver stays this far behind, so that a kill always has stored messages to lose. */
  private static final int LAG = 100;

  private static final int RECEIVED_TOGETHER = 25;
  private static final int PATIENCE_MS = 120_000;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<JMSContext> contexts = new ArrayList<>();
  private final List<Future<?>> workers = new ArrayList<>();
  private final AtomicLong sent = new AtomicLong();
  private final AtomicLong received = new AtomicLong();
  private final AtomicInteger senders = new AtomicInteger();
  private volatile long allowed;
  private volatile boolean finishing;

  /** Adds a sender that commits batches of a size, or with size 1 uses no transaction. */
  void send(ServerProcess server, String queue, int batch) {
    JMSContext context =
        connect(server, batch == 1 ? JMSContext.AUTO_ACKNOWLEDGE : JMSContext.SESSION_TRANSACTED);
    int sender = senders.incrementAndGet();
    workers.add(threads.submit(() -> sendAll(context, new PosternQueue(queue), sender, batch)));
  }

  /** Adds the receiver, after every sender. */
  void receive(ServerProcess server, String queue) {
    JMSContext context = connect(server, JMSContext.SESSION_TRANSACTED);
    JMSConsumer consumer = context.createConsumer(new PosternQueue(queue));
    workers.add(threads.submit(() -> receiveAll(context, consumer)));
  }

  private JMSContext connect(ServerProcess server, int mode) {
    String url = server.url() + "?reconnectMaxDelayMs=50";
    contexts.add(new PosternConnectionFactory(url).createContext(mode));
    return contexts.get(contexts.size() - 1);
  }

  private Void sendAll(JMSContext context, Queue queue, int sender, int batch) throws Exception {
    JMSProducer producer = context.createProducer().setProperty("sender", sender);
    for (long next = 0; !finishing; ) {
      if (sent.get() >= allowed) {
        Thread.sleep(1);
        continue;
      }
      for (int i = 0; i < batch; i++) {
        producer.setProperty("number", next + i).send(queue, body(next + i));
      }
      if (batch == 1 || committed(context)) {
        next += batch;
        sent.addAndGet(batch);
      }
    }
    senders.decrementAndGet();
    return null;
  }

  private Void receiveAll(JMSContext context, JMSConsumer consumer) throws Exception {
    Map<Integer, Long> expected = new HashMap<>();
    while (senders.get() > 0 || received.get() < sent.get()) {
      long ready = sent.get() - received.get() - (finishing ? 0 : LAG);
      if (ready <= 0) {
        Thread.sleep(1);
        continue;
      }
      List<Message> batch = new ArrayList<>();
      while (batch.size() < Math.min(ready, RECEIVED_TOGETHER)) {
        Message message = consumer.receive(PATIENCE_MS);
        assertThat(message).as("a confirmed message after %s", expected).isNotNull();
        batch.add(message);
      }
      if (committed(context)) {
        for (Message message : batch) {
          int sender = message.getIntProperty("sender");
          long number = expected.merge(sender, 1L, Long::sum) - 1;
          assertThat(message.getLongProperty("number")).as("from %d", sender).isEqualTo(number);
          assertThat(message.getBody(String.class)).isEqualTo(body(number));
        }
        received.addAndGet(batch.size());
      }
    }
    assertThat(consumer.receive(200)).as("a message that was never confirmed").isNull();
    return null;
  }

  private static String body(long number) {
    return (number + " ").repeat(1 + (int) (number % 100));
  }

  private static boolean committed(JMSContext context) {
    try {
      context.commit();
      return true;
    } catch (TransactionRolledBackRuntimeException rolledBack) {
      return false;
    }
  }

  /** Lets the senders go on until they have sent this many between them. */
  void allow(long messages) {
    allowed = messages;
  }

  long sent() {
    return sent.get();
  }

  long received() {
    return received.get();
  }

  /** Waits for a condition, and passes on at once what a sender or the receiver finds wrong. */
  void awaitThat(BooleanSupplier condition) throws Exception {
    await()
        .atMost(Duration.ofMillis(2 * PATIENCE_MS))
        .pollInterval(Duration.ofMillis(1))
        .until(() -> condition.getAsBoolean() || workers.stream().anyMatch(Future::isDone));
    for (Future<?> worker : workers) {
      if (worker.isDone()) {
        worker.get();
      }
    }
  }

  /** Stops sending, and waits until the receiver has had and checked everything. */
  void finish() throws Exception {
    finishing = true;
    for (Future<?> worker : workers) {
      worker.get();
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    contexts.forEach(JMSContext::close);
  }
}
