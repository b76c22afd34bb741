package io.postern.jms;

import static io.postern.jms.Fixture.inBackground;
import static io.postern.jms.Fixture.listener;
import static io.postern.jms.Fixture.next;
import static io.postern.jms.Fixture.numbers;
import static io.postern.jms.Fixture.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.SessionFrame.Send;
import io.postern.transport.frame.SessionFrame.Settle;
import io.postern.transport.frame.SettleAction;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TransactionRolledBackException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReconnectionTest {
  @RegisterExtension static final Fixture qm = new Fixture();

  @Test
  void aPersistentPublicationThatOnlyMemoryKeptIsNotRepeatedAfterARestart() throws Exception {
    Session subscriber = qm.proxiedSession(Session.AUTO_ACKNOWLEDGE);
    MessageConsumer consumer = subscriber.createConsumer(qm.topic);
    Proxy own = qm.closing(new Proxy());
    own.forwardTo(qm.manager.port());
    Session session = qm.connect(new PosternConnectionFactory(own.url())).createSession();
    MessageProducer producer = session.createProducer(qm.topic);
    own.loseReply(Send.class::isInstance, own::down);
    Future<Object> sent =
        Fixture.inBackground(
            () -> {
              producer.send(session.createTextMessage("once"));
              producer.send(session.createTextMessage("next"));
              return null;
            });
    assertThat(text(consumer)).isEqualTo("once");

    qm.restart();
    subscriber.createProducer(qm.queue); // Returns once it has subscribed again.
    own.forwardTo(qm.manager.port());
    own.up();

    sent.get();
    assertThat(text(consumer)).isEqualTo("next");
  }

  private static boolean isCommit(Frame frame) {
    return frame instanceof Settle settle && settle.action() == SettleAction.COMMIT;
  }

  /** A session that has taken "in" from the queue and sent "out" to it, and not yet committed. */
  private static Session transactionWithWork(String options) throws JMSException {
    qm.put(qm.queue, "in");
    Session session = qm.connect(qm.proxied(options)).createSession(Session.SESSION_TRANSACTED);
    try (MessageConsumer consumer = session.createConsumer(qm.queue)) {
      next(consumer);
    }
    session.createProducer(qm.queue).send(session.createTextMessage("out"));
    return session;
  }

  @Test
  void aCommitWhoseRequestIsLostHasRolledBack() throws Exception {
    Session session = transactionWithWork("");
    qm.proxy.loseRequest(ReconnectionTest::isCommit);
    assertThatThrownBy(session::commit).isInstanceOf(TransactionRolledBackException.class);
    session.createProducer(qm.queue).send(session.createTextMessage("next"));
    session.commit();
    assertThat(qm.drain(qm.queue)).containsExactly("in", "next");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommitWhoseReplyIsLostHasCommitted(boolean restart) throws Exception {
    Session session = transactionWithWork("");
    qm.proxy.loseReply(ReconnectionTest::isCommit, restart ? qm::restart : () -> {});
    session.commit();
    assertThat(qm.proxy.transports()).isEqualTo(2);
    assertThat(qm.drain(qm.queue)).containsExactly("out");
  }

  @Test
  void aCommitThatNobodyCanVouchForIsUnknown() throws Exception {
    Session first = transactionWithWork("");
    qm.proxy.loseReply(ReconnectionTest::isCommit, qm::recreate);
    assertThatThrownBy(first::commit).isInstanceOf(UnknownOutcomeException.class);

    Session second = transactionWithWork("reconnectMs=100");
    qm.proxy.loseReply(ReconnectionTest::isCommit, qm.proxy::down);
    assertThatThrownBy(second::commit)
        .isInstanceOf(UnknownOutcomeException.class)
        .hasFieldOrPropertyWithValue("errorCode", "2549");
  }

  @Test
  void aTransactionThatLostWorkCommitsNoneOfIt() throws Exception {
    Session session = transactionWithWork("");
    qm.proxy.cut();
    await().until(() -> qm.proxy.transports() == 2);
    session.createProducer(qm.queue).send(session.createTextMessage("after"));
    assertThatThrownBy(session::commit).isInstanceOf(TransactionRolledBackException.class);
    session.commit();
    assertThat(qm.drain(qm.queue)).containsExactly("in");
  }

  @Test
  void aSendInFlightTakesEffectOnce() throws Exception {
    Session session = qm.proxiedSession(Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(qm.queue);
    qm.proxy.loseRequest(Send.class::isInstance);
    producer.send(session.createTextMessage("a"));
    qm.proxy.loseReply(Send.class::isInstance);
    producer.send(session.createTextMessage("b"));
    qm.proxy.loseReply(Send.class::isInstance, qm::restart);
    producer.send(session.createTextMessage("c"));
    assertThat(qm.proxy.transports()).isEqualTo(4);
    assertThat(qm.drain(qm.queue)).containsExactly("a", "b", "c");
  }

  @Test
  void aNonPersistentMessageDoesNotComeAgainAfterARestart() throws Exception {
    Session session = qm.proxiedSession(Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(qm.queue);
    MessageConsumer consumer = session.createConsumer(qm.queue);
    producer.send(session.createTextMessage("a"), DeliveryMode.NON_PERSISTENT, 4, 0);
    assertThat(text(consumer)).isEqualTo("a");
    qm.restart();
    producer.send(session.createTextMessage("b"));
    assertThat(text(consumer)).isEqualTo("b");
  }

  @Test
  void asynchronousSendsSurviveCutsInOrder() throws Exception {
    Random random = new Random(11);
    Session session = qm.proxiedSession(Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(qm.queue);
    BlockingQueue<Object> outcomes = new LinkedBlockingQueue<>();
    qm.proxy.observe(
        frame -> {
          if (frame instanceof Send && random.nextInt(200) == 0) {
            qm.proxy.cut();
          }
        });
    for (String text : numbers(2000)) {
      producer.send(session.createTextMessage(text), Fixture.recording(outcomes));
    }
    producer.close();
    assertThat(outcomes).hasSize(2000).hasOnlyElementsOfType(Message.class);
    assertThat(qm.proxy.transports()).isGreaterThan(2);
    assertThat(qm.drain(qm.queue)).isEqualTo(List.of(numbers(2000)));
  }

  @Test
  void aTransactedMoveIsExactThroughRandomCuts() throws Exception {
    qm.put(qm.queue, numbers(200));
    Queue out = qm.newQueue();
    Session session = qm.proxiedSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = session.createConsumer(qm.queue);
    MessageProducer producer = session.createProducer(out);
    Random random = new Random(5);
    qm.proxy.observe(
        frame -> {
          if (!(frame instanceof Deliver) && random.nextInt(40) == 0) {
            qm.proxy.cut();
          }
        });
    int rollbacks = 0;
    for (int moved = 0; moved < 200; ) {
      producer.send(next(consumer));
      try {
        session.commit();
        moved++;
      } catch (TransactionRolledBackException e) {
        rollbacks++;
      }
    }
    session.close();
    assertThat(rollbacks).isPositive();
    assertThat(qm.drain(out)).containsExactlyInAnyOrder(numbers(200));
    assertThat(qm.drain(qm.queue)).isEmpty();
  }

  @Test
  void anAcknowledgementFromBeforeTheLossFailsAndCloseSucceeds() throws Exception {
    qm.put(qm.queue, "a");
    Connection connection = qm.connect(qm.proxied(""));
    Session session = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    Message message = next(session.createConsumer(qm.queue));
    qm.proxy.loseRequest(Settle.class::isInstance);
    assertThatThrownBy(message::acknowledge).isInstanceOf(UnknownOutcomeException.class);
    qm.proxy.down();
    assertThatThrownBy(message::acknowledge).isInstanceOf(IllegalStateException.class);
    session.close();
    connection.close();
    Message again = next(qm.session(Session.AUTO_ACKNOWLEDGE).createConsumer(qm.queue));
    assertThat(again.getJMSRedelivered()).isTrue();
  }

  @Test
  void listenersSubscriptionsAndTemporaryQueuesComeBackQuietly() throws Exception {
    Connection connection = qm.connect(qm.proxied("clientId=shop"));
    BlockingQueue<Object> events = new LinkedBlockingQueue<>();
    connection.setExceptionListener(events::add);
    Session session = connection.createSession();
    TemporaryQueue temporary = session.createTemporaryQueue();
    MessageConsumer replies = session.createConsumer(temporary);
    connection
        .createSession()
        .createDurableConsumer(qm.topic, "news")
        .setMessageListener(listener(message -> events.add(message.getBody(String.class))));

    qm.proxy.down();
    qm.put(temporary, "kept");
    qm.proxy.up();
    assertThat(text(replies)).isEqualTo("kept");

    qm.restart();
    qm.put(qm.topic, "published");
    assertThat(next(events)).isEqualTo("published");
    qm.put(temporary, "recreated");
    assertThat(text(replies)).isEqualTo("recreated");
    assertThat(events).isEmpty();
  }

  @Test
  void aSilentTransportIsGivenUp() throws Exception {
    Session session = qm.connect(qm.proxied("heartbeatMs=200")).createSession();
    MessageProducer producer = session.createProducer(qm.queue);
    qm.proxy.fallSilent();
    producer.send(session.createTextMessage("a"));
    assertThat(qm.proxy.transports()).isGreaterThan(1);
    assertThat(qm.drain(qm.queue)).containsExactly("a");
  }

  @Test
  void callsWaitOutAnOutageAndMoveToTheNextHost() throws Exception {
    Proxy second = qm.closing(new Proxy());
    second.forwardTo(qm.manager.port());
    second.down();
    String hosts = qm.proxy.url() + "," + second.url();
    Connection connection = qm.connect(new PosternConnectionFactory(hosts));
    qm.proxy.down();
    Session session = connection.createSession();
    Future<MessageConsumer> consumer = inBackground(() -> session.createConsumer(qm.queue));
    assertThat(consumer).isNotDone();
    second.up();
    qm.put(qm.queue, "a");
    assertThat(text(consumer.get())).isEqualTo("a");
  }

  @Test
  void closingDuringAnOutageEndsABlockedReceiveWithNull() throws Exception {
    Connection connection = qm.connect(qm.proxied(""));
    MessageConsumer consumer = connection.createSession().createConsumer(qm.queue);
    qm.proxy.down();
    Future<Message> blocked = inBackground(consumer::receive);
    connection.close();
    assertThat(blocked.get()).isNull();
  }

  @Test
  void anOutageThatLastsEndsTheConnectionLoudly() throws Exception {
    Connection connection = qm.connect(qm.proxied("reconnectMs=200"));
    BlockingQueue<JMSException> errors = new LinkedBlockingQueue<>();
    connection.setExceptionListener(errors::add);
    MessageConsumer consumer = connection.createSession().createConsumer(qm.queue);
    qm.proxy.down();
    assertThatThrownBy(consumer::receive).hasMessageContainingAll(qm.proxy.url(), "reconnectMs");
    assertThat(next(errors).getErrorCode()).isEqualTo("2009");
    assertThatThrownBy(connection::createSession).isInstanceOf(JMSException.class);
    connection.close();
  }

  @Test
  void aFirstConnectionToNothingFailsNamingTheAddress() throws Exception {
    qm.proxy.close();
    assertThatThrownBy(() -> qm.proxied("user=ann&password=hunter2").createConnection())
        .hasMessageContaining(qm.proxy.url().substring("tcp://".length()))
        .hasMessageNotContaining("hunter2");
  }
}
