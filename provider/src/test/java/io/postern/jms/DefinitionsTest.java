package io.postern.jms;

import static io.postern.jms.Fixture.next;
import static io.postern.jms.Fixture.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.ResourceAllocationRuntimeException;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jms.listener.DefaultMessageListenerContainer;

/** How the client fares as an operator defines, alters and deletes queues. */
class DefinitionsTest {
  @RegisterExtension static final Fixture qm = new Fixture();

  @BeforeEach
  void createNoQueueOnFirstUse() {
    qm.manager.mqsc("ALTER QMGR AUTODEFQ(DISABLED)");
  }

  private static void mqsc(String script) throws JMSException {
    qm.manager.mqsc(script.replace("$Q", qm.queue.getQueueName()));
  }

  private static DefaultMessageListenerContainer container(MessageListener listener) {
    DefaultMessageListenerContainer container = new DefaultMessageListenerContainer();
    container.setConnectionFactory(qm.proxied(""));
    container.setDestination(qm.queue);
    container.setSessionTransacted(true);
    container.setReceiveTimeout(100);
    container.setMessageListener(listener);
    container.setErrorHandler(expected -> {});
    container.afterPropertiesSet();
    qm.<AutoCloseable>closing(container::shutdown);
    return container;
  }

  @Test
  void theLastRollbackItselfMovesAPoisonMessage() throws Exception {
    mqsc("DEFINE QLOCAL($Q.BACKOUT)\nDEFINE QLOCAL($Q) BOTHRESH(3) BOQNAME($Q.BACKOUT)");
    qm.put(qm.queue, "poison");
    AtomicInteger deliveries = new AtomicInteger();
    DefaultMessageListenerContainer container =
        container(
            message -> {
              deliveries.incrementAndGet();
              throw new RuntimeException("always");
            });
    container.start();
    await().until(() -> deliveries.get() >= 3);
    container.shutdown();

    assertThat(deliveries).hasValue(3);
    assertThat(qm.drain(new PosternQueue(qm.queue + ".BACKOUT"))).containsExactly("poison");
    assertThat(qm.drain(qm.queue)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"RELAXED, 9", "STRICT, 0", "AUTO, 0"})
  void goodMessagesPassADelayedOneOnlyIfOrderIsRelaxed(String order, int passing) throws Exception {
    mqsc("DEFINE QLOCAL($Q) RDLVDLY(600000) RDLVMAX(600000) RDLVSEQ(" + order + ")");
    qm.put(qm.queue, Fixture.numbers(10));
    Session session = qm.session(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = session.createConsumer(qm.queue);
    assertThat(text(consumer)).isEqualTo("0");
    session.rollback();
    for (int i = 1; i <= passing; i++) {
      assertThat(text(consumer)).isEqualTo("" + i);
      session.commit();
    }
    assertThat(consumer.receiveNoWait()).isNull();
  }

  @Test
  void retryingAnUndefinedQueueLeaksNothing() throws Exception {
    Connection connection = qm.connect(qm.proxied(""));
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    List<Session> sessions = new ArrayList<>();
    for (int listener = 0; listener < 20; listener++) {
      Session session = connection.createSession();
      sessions.add(session);
      for (int i = 0; i < 50; i++) {
        assertThatThrownBy(() -> session.createConsumer(qm.queue))
            .isInstanceOf(InvalidDestinationException.class)
            .hasFieldOrPropertyWithValue("errorCode", "2085");
      }
    }
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(thread -> thread.getName().matches("postern-(client|session).*"))
        .isSubsetOf(before);
    assertThat(qm.proxy.transports()).isEqualTo(1);

    mqsc("DEFINE QLOCAL($Q)");
    BlockingQueue<Message> delivered = new LinkedBlockingQueue<>();
    for (Session session : sessions) {
      session.createConsumer(qm.queue).setMessageListener(delivered::add);
    }
    qm.put(qm.queue, "a");
    assertThat(next(delivered).getBody(String.class)).isEqualTo("a");
  }

  @ParameterizedTest
  @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
  void aCachedProducerRecoversWhenItsQueueIsDefinedAgain(int mode) throws Exception {
    mqsc("DEFINE QLOCAL($Q)");
    Session session = qm.session(Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(qm.queue);
    producer.setDeliveryMode(mode);
    mqsc("DELETE QLOCAL($Q)");
    session
        .createTemporaryQueue(); // A round trip, behind which the news of the deletion cannot be.
    assertThatThrownBy(() -> producer.send(session.createMessage()))
        .isInstanceOf(InvalidDestinationException.class);
    mqsc("DEFINE QLOCAL($Q)");
    producer.send(session.createTextMessage("a"));
    assertThat(text(session.createConsumer(qm.queue))).isEqualTo("a");
  }

  @Test
  void aFullQueueRefusesEvenANonPersistentSendToItsCaller() throws Exception {
    mqsc("DEFINE QLOCAL($Q) MAXDEPTH(1)");
    JMSProducer producer = qm.context(Session.AUTO_ACKNOWLEDGE).createProducer();
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT).send(qm.queue, "a");
    assertThatThrownBy(() -> producer.send(qm.queue, "b"))
        .isInstanceOf(ResourceAllocationRuntimeException.class)
        .hasFieldOrPropertyWithValue("errorCode", "2053");
    BlockingQueue<Object> outcomes = new LinkedBlockingQueue<>();
    producer.setAsync(Fixture.recording(outcomes)).send(qm.queue, "c");
    assertThat(next(outcomes)).isInstanceOf(ResourceAllocationException.class);
  }

  @Test
  void consumersThatCouldNotBeRestoredKeepTrying() throws Exception {
    mqsc("DEFINE QLOCAL($Q)");
    Connection connection = qm.connect(qm.proxied(""));
    Session first = connection.createSession();
    MessageConsumer consumer =
        connection.createSession().createConsumer(qm.queue, "JMSPriority = 4");
    BlockingQueue<Message> delivered = new LinkedBlockingQueue<>();
    first.createConsumer(qm.queue, "JMSPriority = 5").setMessageListener(delivered::add);
    mqsc("ALTER QLOCAL($Q) GET(DISABLED)");
    qm.proxy.cut();
    assertThatThrownBy(() -> next(consumer)).hasFieldOrPropertyWithValue("errorCode", "2016");

    mqsc("ALTER QLOCAL($Q) GET(ENABLED) DEFPRTY(5)");
    qm.put(qm.queue, "received");
    qm.put(new PosternQueue(qm.queue + "?priority=-1"), "heard");
    assertThat(text(consumer)).isEqualTo("received");
    assertThat(next(delivered).getBody(String.class)).isEqualTo("heard");
  }
}
