package io.postern.benchmarks.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XASession;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** Each send and each receive is an XA branch, which is prepared and then committed. */
final class TwoPhase {
  private static final int RECEIVE_MS = 100;

  private final XASession session;
  private final XAResource resource;
  private final String name = Trial.uniqueName();
  private long branches;

  private TwoPhase(Trial trial) throws JMSException {
    XAConnection connection = ((XAConnectionFactory) trial.factory()).createXAConnection();
    trial.atEnd(connection::close);
    connection.start();
    session = connection.createXASession();
    resource = session.getXAResource();
  }

  static void wire(Traffic traffic) throws JMSException {
    new TwoPhase(traffic.trial).receive(traffic);
    new TwoPhase(traffic.trial).send(traffic);
  }

  private void send(Traffic traffic) throws JMSException {
    MessageProducer producer = traffic.producer(session, traffic.queue(session));
    Payload payload = traffic.payload();
    traffic.repeatedly(
        () -> {
          Xid branch = begin();
          producer.send(payload.create(session, traffic.verifier.next()));
          commit(branch);
        });
  }

  private void receive(Traffic traffic) throws JMSException {
    MessageConsumer consumer = session.createConsumer(traffic.queue(session));
    Payload payload = traffic.payload();
    traffic.trial.poll(
        () -> {
          Xid branch = begin();
          Message message = consumer.receive(RECEIVE_MS);
          commit(branch);
          if (message != null) {
            traffic.verifier.arrived(0, payload.check(message));
          }
        });
  }

  private Xid begin() throws XAException {
    Xid branch = new Branch(1, (name + "." + ++branches).getBytes(UTF_8), new byte[] {1});
    resource.start(branch, XAResource.TMNOFLAGS);
    return branch;
  }

  private void commit(Xid branch) throws XAException {
    resource.end(branch, XAResource.TMSUCCESS);
    if (resource.prepare(branch) == XAResource.XA_OK) {
      resource.commit(branch, false);
    }
  }

  private record Branch(int getFormatId, byte[] getGlobalTransactionId, byte[] getBranchQualifier)
      implements Xid {}
}
