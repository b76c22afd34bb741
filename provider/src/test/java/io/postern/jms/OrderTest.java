package io.postern.jms;

import static io.postern.jms.Fixture.next;
import static io.postern.jms.Fixture.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.transport.frame.BranchId;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A lone consumer gets its messages in order, however it backs them out. So does a group. */
class OrderTest {
  @RegisterExtension static final Fixture qm = new Fixture();

  private static final long SEED = Long.getLong("postern.seed", 1);
  private static final String[] SENT = Fixture.numbers(60);

  private final Random random = new Random(SEED);

  /** Receives some messages as one unit of work, and keeps them or backs them out. */
  private interface Attempt {
    List<String> receive(int count, boolean keep) throws Exception;
  }

  @BeforeEach
  void delayEveryRedelivery() throws JMSException {
    System.out.println("order starts from -Dpostern.seed=" + SEED);
    define("RDLVDLY(2) RDLVMAX(16) BOTHRESH(0)");
  }

  private static void define(String attributes) throws JMSException {
    qm.manager.mqsc("DEFINE QLOCAL(%s) %s REPLACE".formatted(qm.queue.getQueueName(), attributes));
  }

  private void assertInOrder(Attempt attempt) throws Exception {
    qm.put(qm.queue, SENT);
    for (int kept = 0; kept < SENT.length; ) {
      int count = Math.min(1 + random.nextInt(4), SENT.length - kept);
      boolean keep = random.nextBoolean();
      assertThat(attempt.receive(count, keep)).isEqualTo(List.of(SENT).subList(kept, kept + count));
      kept += keep ? count : 0;
    }
    assertThat(qm.drain(qm.queue)).isEmpty();
  }

  private static List<String> texts(MessageConsumer consumer, int count) throws JMSException {
    List<String> texts = new ArrayList<>();
    while (texts.size() < count) {
      texts.add(text(consumer));
    }
    return texts;
  }

  private static void finish(Session session, boolean commit) throws JMSException {
    if (commit) {
      session.commit();
    } else {
      session.rollback();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "kind IS NULL"})
  void throughRollbacks(String selector) throws Exception {
    Session session = qm.session(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = session.createConsumer(qm.queue, selector);
    assertInOrder(
        (count, keep) -> {
          List<String> texts = texts(consumer, count);
          finish(session, keep);
          return texts;
        });
  }

  @Test
  void throughRecover() throws Exception {
    Session session = qm.session(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = session.createConsumer(qm.queue);
    assertInOrder(
        (count, keep) -> {
          List<String> texts = texts(consumer, count - 1);
          var last = next(consumer);
          texts.add(last.getBody(String.class));
          if (keep) {
            last.acknowledge();
          } else {
            session.recover();
          }
          return texts;
        });
  }

  @Test
  void withAConsumerThatComesAndGoes() throws Exception {
    Connection connection = qm.connect();
    assertInOrder(
        (count, keep) -> {
          try (Session session = connection.createSession(Session.SESSION_TRANSACTED)) {
            List<String> texts = new ArrayList<>();
            while (texts.size() < count) {
              try (MessageConsumer consumer = session.createConsumer(qm.queue)) {
                texts.add(text(consumer));
              }
            }
            if (keep) {
              session.commit();
            }
            return texts;
          }
        });
  }

  @Test
  void throughXaRollbacksBeforeAndAfterPrepare() throws Exception {
    XASession session = xaSession();
    XAResource resource = session.getXAResource();
    MessageConsumer consumer = session.createConsumer(qm.queue);
    assertInOrder(
        (count, keep) -> {
          Xid xid = newXid();
          resource.start(xid, XAResource.TMNOFLAGS);
          List<String> texts = texts(consumer, count);
          resource.end(xid, XAResource.TMSUCCESS);
          if (keep || random.nextBoolean()) {
            resource.prepare(xid);
          }
          if (keep) {
            resource.commit(xid, false);
          } else {
            resource.rollback(xid);
          }
          return texts;
        });
  }

  @Test
  void withAListenerThatThrows() throws Exception {
    qm.put(qm.queue, SENT);
    BlockingQueue<String> kept = new LinkedBlockingQueue<>();
    qm.session(Session.AUTO_ACKNOWLEDGE)
        .createConsumer(qm.queue)
        .setMessageListener(
            Fixture.listener(
                message -> {
                  String text = message.getBody(String.class);
                  if (text.endsWith("9") && !message.getJMSRedelivered()) {
                    throw new IllegalStateException("The first attempt fails");
                  }
                  kept.add(text);
                }));
    for (String sent : SENT) {
      assertThat(next(kept)).isEqualTo(sent);
    }
  }

  @Test
  void throughARestartDuringADelay() throws Exception {
    define("RDLVDLY(600000)");
    qm.put(qm.queue, "0", "1", "2");
    try (Session session = qm.session(Session.SESSION_TRANSACTED)) {
      assertThat(text(session.createConsumer(qm.queue))).isEqualTo("0");
    }
    assertThat(qm.drain(qm.queue)).isEmpty();
    qm.restart();
    assertThat(qm.drain(qm.queue)).containsExactly("0", "1", "2");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aGroupWaitsForAPreparedBranchThroughARestart(boolean commit) throws Exception {
    define("RDLVDLY(0)");
    JMSContext sender = qm.context(Session.AUTO_ACKNOWLEDGE);
    for (String text : List.of("g1", "g2", "h1", "g3")) {
      sender.createProducer().setProperty("JMSXGroupID", text.substring(0, 1)).send(qm.queue, text);
    }
    sender.close();
    XASession session = xaSession();
    Xid xid = newXid();
    session.getXAResource().start(xid, XAResource.TMNOFLAGS);
    try (MessageConsumer consumer = session.createConsumer(qm.queue)) {
      assertThat(text(consumer)).isEqualTo("g1");
    }
    session.getXAResource().end(xid, XAResource.TMSUCCESS);
    session.getXAResource().prepare(xid);

    qm.restart();
    assertThat(qm.drain(qm.queue)).containsExactly("h1");

    if (commit) {
      xaSession().getXAResource().commit(xid, false);
      assertThat(qm.drain(qm.queue)).containsExactly("g2", "g3");
    } else {
      xaSession().getXAResource().rollback(xid);
      assertThat(qm.drain(qm.queue)).containsExactly("g1", "g2", "g3");
    }
  }

  private static XASession xaSession() throws JMSException {
    XAConnection connection = qm.closing(qm.proxied("").createXAConnection());
    connection.start();
    return connection.createXASession();
  }

  private static Xid newXid() {
    return new BranchId(1, UUID.randomUUID().toString().replace("-", ""), "01");
  }
}
