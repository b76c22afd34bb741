package io.postern.benchmarks.load;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;

/**
 * Sends at a fixed rate, and times each message from when it was due to be sent until it is
 * received. So a stall counts against every message that it holds up.
 */
record Paced(boolean persistent) implements Load {
  private static final int SIGNIFICANT_DIGITS = 3;

  @Override
  public Reading run(Trial trial) throws JMSException {
    Order order = trial.order();
    long unmeasured = order.amount() * order.warmUpMs() / 1000;
    long count = unmeasured + order.amount() * order.measuredMs() / 1000;
    String queue = Trial.uniqueName();
    Session receiving = trial.session(Session.AUTO_ACKNOWLEDGE);
    MessageConsumer consumer = receiving.createConsumer(receiving.createQueue(queue));
    Session sending = trial.session(Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = sending.createProducer(sending.createQueue(queue));
    producer.setDeliveryMode(Flow.deliveryMode(persistent));
    Payload payload = new BytesPayload(order.bytes());
    Payload expected = new BytesPayload(order.bytes());
    Histogram latenciesNs = new Histogram(SIGNIFICANT_DIGITS);
    Ledger ledger = new Ledger(1);

    Timetable timetable = new Timetable(System.nanoTime(), order.amount());
    Thread sender =
        trial.start(
            () -> {
              for (long sent = 0; sent < count; sent++) {
                long number = ledger.next();
                timetable.await(number);
                producer.send(payload.create(sending, number));
              }
            });
    trial.atEnd(sender::join);
    while (ledger.received() < count) {
      Message message = Backlog.next(consumer);
      long nowNs = System.nanoTime();
      long number = expected.check(message);
      if (number > unmeasured) {
        latenciesNs.recordValue(nowNs - timetable.dueNs(number));
      }
      ledger.arrived(0, number);
    }
    ledger.check();
    return new Reading(
        percentileUs(latenciesNs, 99), 0, percentileUs(latenciesNs, 50), (double) order.amount());
  }

  private static double percentileUs(Histogram latenciesNs, int percentile) {
    return (double) latenciesNs.getValueAtPercentile(percentile) / 1e3;
  }

  private record Timetable(long startNs, long perSecond) {
    long dueNs(long number) {
      return startNs + TimeUnit.SECONDS.toNanos(number) / perSecond;
    }

    /** It sleeps, since spinning would take a core from the product. */
    void await(long number) {
      for (long dueNs = dueNs(number); dueNs - System.nanoTime() > 0; ) {
        LockSupport.parkNanos(dueNs - System.nanoTime());
      }
    }
  }
}
