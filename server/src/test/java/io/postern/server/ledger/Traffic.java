package io.postern.server.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.ResourceAllocationRuntimeException;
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
public final class Traffic implements Flow {
  private static final int RECEIVED_TOGETHER = 25;
  static final int PATIENCE_MS = 120_000;

  /**
   * How the messages flow.
   *
   * @param lag how far the receiver stays behind, so that a kill always has stored messages to lose
   * @param maxDepth how far ahead the senders may get
   * @param padding is added to the length of each body
   * @param pauseMs each sender's rest after a confirmation
   */
  record Pace(int lag, long maxDepth, int padding, int pauseMs) {}

  private final Pace pace;
  private final AtomicLong lastConfirmedCallNs = new AtomicLong(System.nanoTime());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<JMSContext> contexts = new ArrayList<>();
  private final List<Future<?>> workers = new ArrayList<>();
  private final AtomicLong sent = new AtomicLong();
  private final AtomicLong received = new AtomicLong();
  private final AtomicInteger senders = new AtomicInteger();
  private volatile long allowed;
  private volatile boolean finishing;

  /** Short messages, as fast as they go. */
  public Traffic() {
    this(new Pace(100, Long.MAX_VALUE, 0, 0));
  }

  Traffic(Pace pace) {
    this.pace = pace;
  }

  /** Adds a sender that commits batches of a size, or with size 1 uses no transaction. */
  public void send(String url, String queue, int batch) {
    JMSContext context =
        connect(url, batch == 1 ? JMSContext.AUTO_ACKNOWLEDGE : JMSContext.SESSION_TRANSACTED);
    int sender = senders.incrementAndGet();
    workers.add(threads.submit(() -> sendAll(context, new PosternQueue(queue), sender, batch)));
  }

  /** Adds the receiver, after every sender. */
  public void receive(String url, String queue) {
    JMSContext context = connect(url, JMSContext.SESSION_TRANSACTED);
    JMSConsumer consumer = context.createConsumer(new PosternQueue(queue));
    workers.add(threads.submit(() -> receiveAll(context, consumer)));
  }

  /** The URL of a client that outlasts any outage of a test, and is back as soon as it ends. */
  static String patient(String url) {
    return url + "?reconnectMaxDelayMs=100&callTimeoutMs=" + PATIENCE_MS;
  }

  private JMSContext connect(String url, int mode) {
    contexts.add(new PosternConnectionFactory(patient(url)).createContext(mode));
    return contexts.get(contexts.size() - 1);
  }

  private Void sendAll(JMSContext context, Queue queue, int sender, int batch) throws Exception {
    JMSProducer producer = context.createProducer().setProperty("sender", sender);
    for (long next = 0; !finishing; ) {
      if (sent.get() >= allowed || sent.get() - received.get() >= pace.maxDepth()) {
        Thread.sleep(1 + pace.pauseMs());
        continue;
      }
      long calledNs = System.nanoTime();
      for (int i = 0; i < batch; i++) {
        long number = next + i;
        untilAccepted(() -> producer.setProperty("number", number).send(queue, body(number)));
      }
      if (batch == 1 || committed(context)) {
        next += batch;
        lastConfirmedCallNs.accumulateAndGet(calledNs, Math::max);
        sent.addAndGet(batch);
        Thread.sleep(pace.pauseMs());
      }
    }
    senders.decrementAndGet();
    return null;
  }

  private Void receiveAll(JMSContext context, JMSConsumer consumer) throws Exception {
    Map<Integer, Long> expected = new HashMap<>();
    while (senders.get() > 0 || received.get() < sent.get()) {
      long ready = sent.get() - received.get() - (finishing ? 0 : pace.lag());
      if (ready <= 0) {
        Thread.sleep(1 + pace.pauseMs());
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
          assertThat(message.getBody(String.class).equals(body(number)))
              .as("the body of %d", number)
              .isTrue();
        }
        received.addAndGet(batch.size());
      }
    }
    assertThat(consumer.receive(200)).as("a message that was never confirmed").isNull();
    return null;
  }

  private String body(long number) {
    return (number + " ").repeat(1 + (int) (number % 100))
        + String.valueOf((char) ('a' + number % 26)).repeat(pace.padding());
  }

  /** A send, by either API. */
  interface Send {
    void run() throws JMSException;
  }

  /** Repeats a send for as long as it is refused for lack of room, which must have no effect. */
  static void untilAccepted(Send send) throws JMSException, InterruptedException {
    while (true) {
      try {
        send.run();
        return;
      } catch (ResourceAllocationException | ResourceAllocationRuntimeException full) {
        Thread.sleep(50);
      }
    }
  }

  static boolean committed(JMSContext context) {
    try {
      context.commit();
      return true;
    } catch (TransactionRolledBackRuntimeException rolledBack) {
      return false;
    }
  }

  /** Lets the senders go on until they have sent this many between them. */
  public void allow(long messages) {
    allowed = messages;
  }

  public long sent() {
    return sent.get();
  }

  @Override
  public long lastConfirmedCallNs() {
    return lastConfirmedCallNs.get();
  }

  @Override
  public long received() {
    return received.get();
  }

  /** Waits for a condition, and passes on at once what a sender or the receiver finds wrong. */
  public void awaitThat(BooleanSupplier condition) throws Exception {
    await()
        .atMost(Duration.ofMillis(2 * PATIENCE_MS))
        .pollInterval(Duration.ofMillis(1))
        .until(() -> condition.getAsBoolean() || workers.stream().anyMatch(Future::isDone));
    check();
  }

  @Override
  public void check() throws Exception {
    for (Future<?> worker : workers) {
      if (worker.isDone()) {
        worker.get();
      }
    }
  }

  @Override
  public void finish() throws Exception {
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
