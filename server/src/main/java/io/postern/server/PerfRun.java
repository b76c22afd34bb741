package io.postern.server;

import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import org.jspecify.annotations.Nullable;

/**
 * Producers and consumers on one queue, each with a connection and a thread. Producers go as fast
 * as they may, so the latency from send to receive is that of a queue at full load.
 */
final class PerfRun {
  private static final String SENT_AT = "sentAtNs";
  private static final int POLL_MS = 100;
  private static final int MAX_IN_FLIGHT_BYTES = 1024 * 1024;
  private static final int MAX_IN_FLIGHT_MESSAGES = 1000;

  private final ConnectionFactory factory;
  private final String queue;
  private final Plan plan;
  private final Semaphore inFlight;
  private final Recorder latenciesUs = new Recorder(2);
  private final LongAdder received = new LongAdder();
  private volatile boolean running = true;
  private volatile @Nullable JMSException fault;

  /**
   * What to run.
   *
   * @param batch the messages in a transaction, or zero for none
   */
  record Plan(
      int producers, int consumers, int bytes, int batch, boolean persistent, double seconds) {
    Plan {
      if (producers < 1 || consumers < 1 || seconds <= 0 || bytes < 0 || batch < 0) {
        throw new IllegalArgumentException(
            "it takes at least one producer, one consumer and some time, and no negative size");
      }
    }
  }

  /** What was measured, after the warm-up. */
  record PerfResult(long messagesPerSecond, long p50Us, long p99Us, long maxUs) {}

  private interface PerfWorker {
    void run(Session session) throws JMSException, InterruptedException;
  }

  PerfRun(ConnectionFactory factory, String queue, Plan plan) {
    this.factory = factory;
    this.queue = queue;
    this.plan = plan;
    int waiting = Math.min(MAX_IN_FLIGHT_MESSAGES, MAX_IN_FLIGHT_BYTES / (plan.bytes() + 1));
    inFlight = new Semaphore(waiting + plan.producers() * Math.max(1, plan.batch()));
  }

  PerfResult run(LongConsumer progress) throws JMSException, InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < plan.consumers() + plan.producers(); i++) {
      PerfWorker worker = i < plan.consumers() ? this::consume : this::produce;
      threads.add(new Thread(() -> connect(worker), "postern-perf-" + i));
    }
    threads.forEach(Thread::start);
    runFor(plan.seconds() / 3, progress);
    latenciesUs.reset();
    long fromNs = System.nanoTime();
    runFor(plan.seconds() * 2 / 3, progress);
    Histogram measured = latenciesUs.getIntervalHistogram();
    long tookNs = System.nanoTime() - fromNs;
    running = false;
    for (Thread thread : threads) {
      thread.join();
    }
    if (fault != null) {
      throw fault;
    }
    return new PerfResult(
        measured.getTotalCount() * TimeUnit.SECONDS.toNanos(1) / tookNs,
        measured.getValueAtPercentile(50),
        measured.getValueAtPercentile(99),
        measured.getMaxValue());
  }

  private void runFor(double seconds, LongConsumer progress) throws InterruptedException {
    for (long leftMs = Math.round(seconds * 1000); leftMs > 0 && running; leftMs -= POLL_MS) {
      Thread.sleep(Math.min(leftMs, POLL_MS));
      progress.accept(received.sum());
    }
  }

  private void connect(PerfWorker worker) {
    try (Connection connection = factory.createConnection()) {
      connection.start();
      worker.run(
          connection.createSession(
              plan.batch() > 0 ? Session.SESSION_TRANSACTED : Session.AUTO_ACKNOWLEDGE));
    } catch (JMSException e) {
      fault = e;
      running = false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void produce(Session session) throws JMSException, InterruptedException {
    MessageProducer producer = session.createProducer(session.createQueue(queue));
    producer.setDeliveryMode(
        plan.persistent() ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
    byte[] body = new byte[plan.bytes()];
    for (long sent = 0; running; ) {
      if (inFlight.tryAcquire(POLL_MS, TimeUnit.MILLISECONDS)) {
        BytesMessage message = session.createBytesMessage();
        message.writeBytes(body);
        message.setLongProperty(SENT_AT, System.nanoTime());
        producer.send(message);
        commitIfDue(session, ++sent);
      }
    }
  }

  private void consume(Session session) throws JMSException {
    MessageConsumer consumer = session.createConsumer(session.createQueue(queue));
    for (long taken = 0; running; ) {
      Message message = consumer.receive(POLL_MS);
      if (message != null) {
        latenciesUs.recordValue((System.nanoTime() - message.getLongProperty(SENT_AT)) / 1000);
        received.increment();
        inFlight.release();
        commitIfDue(session, ++taken);
      }
    }
  }

  private void commitIfDue(Session session, long count) throws JMSException {
    if (plan.batch() > 0 && count % plan.batch() == 0) {
      session.commit();
    }
  }
}
