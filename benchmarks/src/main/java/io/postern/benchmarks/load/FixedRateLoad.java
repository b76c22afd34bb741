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
record FixedRateLoad(boolean persistent) implements Load {
  private static final int SIGNIFICANT_DIGITS = 3;

  @Override
  public Measurement run(Trial trial) throws Exception {
    return trial.leastDisturbed(() -> attempt(trial));
  }

  private Measurement attempt(Trial trial) throws JMSException {
    DriverCommand command = trial.command();
    long unmeasured = command.amount() * command.warmUpMs() / 1000;
    long count = unmeasured + command.amount() * command.measuredMs() / 1000;
    String queue = Trial.uniqueName();
    Session receiving = trial.session(Session.AUTO_ACKNOWLEDGE);
    MessageConsumer consumer = receiving.createConsumer(receiving.createQueue(queue));
    Session sending = trial.session(Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = sending.createProducer(sending.createQueue(queue));
    producer.setDeliveryMode(Flow.deliveryMode(persistent));
    Payload payload = new BytesPayload(command.bytes());
    Payload expected = new BytesPayload(command.bytes());
    Histogram latenciesNs = new Histogram(SIGNIFICANT_DIGITS);
    DeliveryVerifier verifier = new DeliveryVerifier(1);

    Schedule schedule = new Schedule(System.nanoTime(), command.amount());
    Thread sender =
        trial.start(
            () -> {
              for (long sent = 0; sent < count; sent++) {
                long number = verifier.next();
                schedule.await(number);
                producer.send(payload.create(sending, number));
              }
            });
    trial.atEnd(sender::join);
    while (verifier.received() < count) {
      Message message = BacklogLoad.next(consumer);
      long nowNs = System.nanoTime();
      long number = expected.check(message);
      if (number > unmeasured) {
        latenciesNs.recordValue(nowNs - schedule.dueNs(number));
      }
      verifier.arrived(0, number);
    }
    verifier.check();
    return new Measurement(
        percentileUs(latenciesNs, 99),
        0,
        percentileUs(latenciesNs, 50),
        (double) command.amount(),
        0);
  }

  private static double percentileUs(Histogram latenciesNs, int percentile) {
    return (double) latenciesNs.getValueAtPercentile(percentile) / 1e3;
  }

  private record Schedule(long startNs, long perSecond) {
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
