package io.postern.benchmarks.load;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.util.function.IntFunction;

/**
 * The shape of a steady stream of messages.
 *
 * @param copies how many consumers get each message
 * @param bytes the size of a body, or zero for the size that was ordered
 */
record Flow(
    int producers,
    int consumers,
    boolean persistent,
    int sessionMode,
    Wiring wiring,
    int copies,
    IntFunction<Payload> payloads,
    int bytes)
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

  static Flow transacted() {
    return onQueue(1, 1, true, Session.SESSION_TRANSACTED);
  }

  static Flow nonPersistent(int producers, int consumers) {
    return onQueue(producers, consumers, false, Session.AUTO_ACKNOWLEDGE);
  }

  private static Flow onQueue(int producers, int consumers, boolean persistent, int sessionMode) {
    return new Flow(
        producers, consumers, persistent, sessionMode, Topologies::queue, 1, BytesPayload::new, 0);
  }

  static int deliveryMode(boolean persistent) {
    return persistent ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
  }

  Flow wired(Wiring other) {
    return new Flow(producers, consumers, persistent, sessionMode, other, copies, payloads, bytes);
  }

  Flow fannedOut(Wiring topic) {
    return new Flow(
        producers, consumers, persistent, sessionMode, topic, consumers, payloads, bytes);
  }

  Flow carrying(IntFunction<Payload> others) {
    return new Flow(producers, consumers, persistent, sessionMode, wiring, copies, others, bytes);
  }

  Flow sized(int size) {
    return new Flow(producers, consumers, persistent, sessionMode, wiring, copies, payloads, size);
  }

  @Override
  public Measurement run(Trial trial) throws Exception {
    return new Traffic(trial, this).run();
  }
}
