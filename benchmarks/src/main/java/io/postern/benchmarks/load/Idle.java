package io.postern.benchmarks.load;

import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.concurrent.TimeUnit;

/** A consumer waits on an empty queue. The figure is the server's CPU time alone. */
record Idle() implements Load {
  private static final int QUIET_MS = 2000;

  /** A process's CPU time grows in steps of 10 ms, so a short window would say little. */
  private static final int MEASURED_S = 5;

  @Override
  public boolean persistent() {
    return false;
  }

  @Override
  public Measurement run(Trial trial) throws JMSException, InterruptedException {
    Session session = trial.session(Session.AUTO_ACKNOWLEDGE);
    MessageConsumer consumer = session.createConsumer(session.createQueue(Trial.uniqueName()));
    trial.start(consumer::receive);
    Thread.sleep(QUIET_MS);
    long pid = trial.command().serverPids().get(0);
    long fromNs = MeasurementWindow.cpuNs(pid);
    TimeUnit.SECONDS.sleep(MEASURED_S);
    return Measurement.of((double) (MeasurementWindow.cpuNs(pid) - fromNs) / 1e6 / MEASURED_S);
  }
}
