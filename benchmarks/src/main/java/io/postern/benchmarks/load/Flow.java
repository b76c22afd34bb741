package io.postern.benchmarks.load;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.util.function.IntFunction;

/**
 * The shape of a steady stream of messages.
 *
 * @param copies how many consumers get each message
 * @param batch the messages to a commit, if its sessions are transacted
 */
record Flow(
    int producers,
    int consumers,
    boolean persistent,
    int sessionMode,
    Wiring wiring,
    int copies,
    IntFunction<Payload> payloads,
    int batch)
    implements Load {

  /** Opens the consumers and producers of a flow. */
  interface Wiring {
    void wire(Traffic traffic) throws JMSException;
  }

  static Flow persistent(int producers, int consumers) {
    return onQueue(producers, consumers, true, Session.AUTO_ACKNOWLEDGE);
  }

  static Flow dupsOk(int producers, int consumers) {
    return onQueue(producers, consumers, true, Session.DUPS_OK_ACKNOWLEDGE);
  }

  /** As many consumers as producers. */
  static Flow transacted(int producers, int batch) {
    int mode = Session.SESSION_TRANSACTED;
    return new Flow(producers, producers, true, mode, Api.CLASSIC, 1, BytesPayload::new, batch);
  }

  static Flow nonPersistent(int producers, int consumers) {
    return onQueue(producers, consumers, false, Session.AUTO_ACKNOWLEDGE);
  }

  private static Flow onQueue(int producers, int consumers, boolean persistent, int sessionMode) {
    return new Flow(
        producers, consumers, persistent, sessionMode, Api.CLASSIC, 1, BytesPayload::new, 0);
  }

  static int deliveryMode(boolean persistent) {
    return persistent ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
  }

  Flow wired(Wiring other) {
    return new Flow(producers, consumers, persistent, sessionMode, other, copies, payloads, batch);
  }

  Flow copied(int times) {
    return new Flow(producers, consumers, persistent, sessionMode, wiring, times, payloads, batch);
  }

  Flow carrying(IntFunction<Payload> others) {
    return new Flow(producers, consumers, persistent, sessionMode, wiring, copies, others, batch);
  }

  @Override
  public Measurement run(Trial trial) throws Exception {
    return new Traffic(trial, this).run();
  }
}
