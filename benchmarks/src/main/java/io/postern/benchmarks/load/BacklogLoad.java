package io.postern.benchmarks.load;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;

/**
 * Persistent messages that wait on a queue. They are numbered down to 1, so its depth says which
 * must come next, and one driver can check what another has queued.
 */
public final class BacklogLoad {
  /** The queue for messages that must outlast one driver command. */
  public static final String QUEUE = "PAYMENTS";

  private static final int BATCH = 500;
  private static final int TIMEOUT_MS = 60_000;
  private static final int LARGER_THAN_HEAP_BYTES = 200 << 20;

  private final Trial trial;
  private final String queue;
  private final long depth;
  private final Payload payload;

  BacklogLoad(Trial trial, String queue, long depth) {
    this.trial = trial;
    this.queue = queue;
    this.depth = depth;
    payload = new BytesPayload(trial.command().bytes());
  }

  private static BacklogLoad fromCommand(Trial trial) {
    return new BacklogLoad(trial, QUEUE, trial.command().amount());
  }

  static Measurement fill(Trial trial) throws JMSException {
    fromCommand(trial).put(false);
    return Measurement.NONE;
  }

  static Measurement drain(Trial trial) throws JMSException {
    return fromCommand(trial).takeAll();
  }

  static Measurement fillAndDrain(Trial trial) throws Exception {
    long depth = LARGER_THAN_HEAP_BYTES / trial.command().bytes();
    return trial.leastDisturbed(
        () -> {
          BacklogLoad backlog = new BacklogLoad(trial, Trial.uniqueName(), depth);
          backlog.put(false);
          return backlog.takeAll();
        });
  }

  /** Gives the milliseconds that it takes to connect and receive one message. */
  static Measurement takeFirst(Trial trial) throws JMSException, InterruptedException {
    long fromNs = System.nanoTime();
    BacklogLoad backlog = fromCommand(trial);
    Session session = trial.sessionOnceUp(Session.SESSION_TRANSACTED);
    backlog.take(session.createConsumer(session.createQueue(QUEUE)), backlog.depth);
    Measurement measurement = Measurement.of((double) (System.nanoTime() - fromNs) / 1e6);
    session.commit();
    return measurement;
  }

  /** Receives a message that is known to be due. */
  static Message next(MessageConsumer consumer) throws JMSException {
    Message message = consumer.receive(TIMEOUT_MS);
    if (message == null) {
      throw new IllegalStateException("A message that was due did not arrive");
    }
    return message;
  }

  void put(boolean correlated) throws JMSException {
    Session session = trial.session(Session.SESSION_TRANSACTED);
    MessageProducer producer = session.createProducer(session.createQueue(queue));
    for (long number = depth; number > 0; number--) {
      Message message = payload.create(session, number);
      if (correlated) {
        message.setJMSCorrelationID("stale-" + number);
      }
      producer.send(message);
      if (number % BATCH == 1) {
        session.commit();
      }
    }
  }

  Measurement takeAll() throws JMSException {
    Session session = trial.session(Session.DUPS_OK_ACKNOWLEDGE);
    MeasurementWindow window = new MeasurementWindow(trial.command().serverPids());
    MessageConsumer consumer = session.createConsumer(session.createQueue(queue));
    for (long number = depth; number > 0; number--) {
      take(consumer, number);
    }
    Measurement measurement = window.close(depth);
    checkEmpty(consumer);
    consumer.close();
    return measurement;
  }

  static void checkEmpty(MessageConsumer consumer) throws JMSException {
    if (consumer.receiveNoWait() != null) {
      throw new IllegalStateException("A message came after the last");
    }
  }

  private void take(MessageConsumer consumer, long due) throws JMSException {
    long number = payload.check(next(consumer));
    if (number != due) {
      throw new IllegalStateException("Message " + number + " came when " + due + " was due");
    }
  }
}
