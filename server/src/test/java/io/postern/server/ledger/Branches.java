package io.postern.server.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternXAConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * XA branches that each take the oldest number from a queue and put the next. Some are rolled back
 * once prepared. A branch spends most of its life prepared, so that most faults find one so.
 */
final class Branches extends SingleFlow {
  private record Id(long number) implements Xid {
    @Override
    public int getFormatId() {
      return 1;
    }

    @Override
    public byte[] getGlobalTransactionId() {
      return Long.toString(number).getBytes(StandardCharsets.US_ASCII);
    }

    @Override
    public byte[] getBranchQualifier() {
      return new byte[] {1};
    }
  }

  private final XAConnection connection;
  private final XASession session;
  private final XAResource resource;
  private final MessageProducer producer;
  private final MessageConsumer consumer;
  private long branches;
  private long sent;
  private long highestSeen = -1;

  Branches(String url, String queueName) throws JMSException {
    connection = new PosternXAConnectionFactory(Traffic.patient(url)).createXAConnection();
    session = connection.createXASession();
    resource = session.getXAResource();
    producer = session.createProducer(session.createQueue(queueName));
    consumer = session.createConsumer(session.createQueue(queueName));
    connection.start();
    start();
  }

  @Override
  void step(boolean sends) throws Exception {
    Id id = new Id(++branches);
    boolean receives = !sends || sent - received() >= DEPTH;
    long calledNs = System.nanoTime();
    Message message;
    try {
      message = work(id, sends, receives);
      resource.prepare(id);
    } catch (XAException e) {
      assertThat(e.errorCode)
          .as("the outcome of a branch that a fault has cut")
          .isIn(
              XAException.XAER_RMFAIL,
              XAException.XAER_NOTA,
              XAException.XA_RBCOMMFAIL,
              XAException.XA_RBROLLBACK);
      rollBackIfKnown(id);
      return;
    }
    confirmed(calledNs);
    Thread.sleep(30);
    assertThat(prepared()).as("the prepared branches").containsExactly(id.number());
    if (receives) {
      assertThat(message).as("the committed message %d", received()).isNotNull();
      assertThat(numberOf(message)).as("the next in a branch").isEqualTo(received());
    }
    if (id.number() % 5 == 0) {
      resource.rollback(id);
    } else {
      resource.commit(id, false);
      sent += sends ? 1 : 0;
      setReceived(received() + (receives ? 1 : 0));
    }
  }

  private Message work(Id id, boolean sends, boolean receives) throws Exception {
    resource.start(id, XAResource.TMNOFLAGS);
    Message message = null;
    try {
      message = receives ? consumer.receive(Traffic.PATIENCE_MS) : null;
      if (sends) {
        Traffic.untilAccepted(() -> producer.send(session.createTextMessage(Long.toString(sent))));
      }
    } catch (TransactionRolledBackException cut) {
      resource.end(id, XAResource.TMFAIL);
      throw new XAException(XAException.XA_RBROLLBACK);
    }
    if (message != null) {
      long number = numberOf(message);
      assertThat(number > highestSeen || message.getJMSRedelivered())
          .as("the repeat of %d is marked", number)
          .isTrue();
      highestSeen = Math.max(highestSeen, number);
    }
    resource.end(id, XAResource.TMSUCCESS);
    return message;
  }

  private static long numberOf(Message message) throws JMSException {
    return Long.parseLong(message.getBody(String.class));
  }

  private List<Long> prepared() throws XAException {
    while (true) {
      try {
        return Stream.of(resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN))
            .map(
                xid ->
                    Long.valueOf(
                        new String(xid.getGlobalTransactionId(), StandardCharsets.US_ASCII)))
            .toList();
      } catch (XAException e) {
        if (e.errorCode != XAException.XAER_RMFAIL || Thread.currentThread().isInterrupted()) {
          throw e;
        }
      }
    }
  }

  private void rollBackIfKnown(Id id) throws XAException {
    try {
      resource.rollback(id);
    } catch (XAException e) {
      if (e.errorCode != XAException.XAER_NOTA) {
        throw e;
      }
    }
  }

  @Override
  boolean isDrained() {
    return received() == sent;
  }

  @Override
  public void close() {
    super.close();
    try {
      connection.close();
    } catch (JMSException e) {
      throw new IllegalStateException(e);
    }
  }
}
