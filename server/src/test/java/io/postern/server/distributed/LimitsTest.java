package io.postern.server.distributed;

import static io.postern.server.distributed.Node.assertRefused;
import static io.postern.server.distributed.Node.next;
import static io.postern.server.distributed.Node.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.ResourceAllocationRuntimeException;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a client meets when definitions limit it, or change under it. */
class LimitsTest {
  private static final Queue QUEUE = new PosternQueue("Q");
  private static final Queue ALIAS = new PosternQueue("ALIAS");

  private Node node;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    node = new Node("A", folder);
    node.mqsc("DEFINE QLOCAL(Q)", "DEFINE QALIAS(ALIAS) TARGET(Q)");
  }

  @AfterEach
  void close() {
    node.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
  void aSendPastALimitIsRefusedWithItsReason(int mode) throws JMSException {
    JMSProducer producer = node.producer().setDeliveryMode(mode);
    Class<? extends Exception> full = ResourceAllocationRuntimeException.class;
    node.mqsc("ALTER QLOCAL(Q) MAXDEPTH(1) MAXMSGL(100)");
    assertRefused(() -> producer.send(QUEUE, "x".repeat(101)), full, 2030, "MAXMSGL is 100");
    node.mqsc("ALTER QMGR MAXMSGL(50)");
    assertRefused(() -> producer.send(QUEUE, "x".repeat(51)), full, 2031, "MAXMSGL is 50");
    producer.send(QUEUE, "fits");
    assertRefused(() -> producer.send(ALIAS, "over"), full, 2053, "MAXDEPTH(1)");
    node.expect("Q", "fits");
  }

  @Test
  void putDisabledAnywhereOnTheWayRefusesASend() throws JMSException {
    node.mqsc(
        "DEFINE QLOCAL(B) USAGE(XMITQ) PUT(DISABLED)",
        "DEFINE QREMOTE(REMOTE) RNAME(Q) RQMNAME(B)",
        "ALTER QALIAS(ALIAS) PUT(DISABLED)");
    Class<? extends Exception> type = JMSRuntimeException.class;
    assertRefused(() -> node.send("REMOTE", "no"), type, 2051, "QLOCAL(B)");
    assertRefused(() -> node.send("ALIAS", "no"), type, 2051, "QALIAS(ALIAS)");
    node.send("Q", "direct");
    node.mqsc("ALTER QALIAS(ALIAS) PUT(ENABLED)", "ALTER QLOCAL(Q) PUT(DISABLED)");
    assertRefused(() -> node.send("ALIAS", "no"), type, 2051, "QLOCAL(Q)");
    node.expect("Q", "direct");
  }

  @ParameterizedTest
  @ValueSource(strings = {"QLOCAL(Q)", "QALIAS(ALIAS)"})
  void aReceiveFailsOnlyWhileGetsAreDisabled(String object) throws JMSException {
    node.send("Q", "1", "2", "3", "4");
    try (JMSConsumer consumer = node.context().createConsumer(ALIAS)) {
      assertThat(next(consumer).getBody(String.class)).isEqualTo("1");
      assertThat(next(consumer).getBody(String.class)).isEqualTo("2");
      node.mqsc("ALTER " + object + " GET(DISABLED)");
      // Its answer follows the news of the change, which prefetched messages do not wait for.
      node.send("Q", "5");
      assertRefused(consumer::receive, JMSRuntimeException.class, 2016, object);
      assertRefused(consumer::receiveNoWait, JMSRuntimeException.class, 2016, object);
      assertRefused(() -> node.take("ALIAS"), JMSRuntimeException.class, 2016, object);
      assertThat(node.mqsc("DISPLAY QSTATUS(Q)")).contains("IPPROCS(1)");

      node.mqsc("ALTER " + object + " GET(ENABLED)");
      for (String text : List.of("3", "4", "5")) {
        Message message = consumer.receiveNoWait();
        assertThat(message.getBody(String.class)).isEqualTo(text);
        assertThat(message.getJMSRedelivered()).isFalse();
      }
    }
  }

  @Test
  void aReceiveThatIsWaitingIsWokenToFail() {
    JMSConsumer consumer = node.context().createConsumer(QUEUE);
    FutureTask<Message> receive = new FutureTask<>(consumer::receive);
    Thread receiver = new Thread(receive);
    receiver.start();
    patiently().until(() -> receiver.getState().name().endsWith("WAITING"));
    node.mqsc("ALTER QLOCAL(Q) GET(DISABLED)");
    assertThatThrownBy(receive::get).cause().hasFieldOrPropertyWithValue("errorCode", "2016");
  }

  @Test
  void aTransactionKeepsWhatItTookBeforeGetsWereDisabled() throws JMSException {
    node.send("Q", "taken", "left");
    try (JMSContext context = node.context().createContext(JMSContext.SESSION_TRANSACTED)) {
      JMSConsumer consumer = context.createConsumer(ALIAS);
      next(consumer);
      node.mqsc("ALTER QALIAS(ALIAS) GET(DISABLED)");
      context.commit();
      assertRefused(consumer::receive, JMSRuntimeException.class, 2016, "QALIAS(ALIAS)");
      node.expect("Q", "left");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"QLOCAL(Q)", "QALIAS(ALIAS)"})
  void aListenerWaitsWhileGetsAreDisabled(String object) throws Exception {
    BlockingQueue<Message> heard = new LinkedBlockingQueue<>();
    try (JMSContext context = node.factory("").createContext()) {
      context.createConsumer(ALIAS).setMessageListener(heard::add);
      node.mqsc("ALTER " + object + " GET(DISABLED)");
      node.send("Q", "waits");
      assertThat(heard.poll(200, TimeUnit.MILLISECONDS)).isNull();
      node.mqsc("ALTER " + object + " GET(ENABLED)");
      assertThat(heard.take().getBody(String.class)).isEqualTo("waits");
    }
  }

  @Test
  void aBrowserDoesNotMistakeDisabledGetsForAnEmptyQueue() throws JMSException {
    node.send("Q", "there");
    QueueBrowser browser = node.context().createBrowser(QUEUE);
    node.mqsc("ALTER QLOCAL(Q) GET(DISABLED)");
    assertThatThrownBy(() -> browser.getEnumeration().hasMoreElements())
        .hasFieldOrPropertyWithValue("errorCode", "2016");
  }

  @ParameterizedTest
  @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
  void aCachedProducerRecoversWhenItsQueueIsDefinedAgain(int mode) throws JMSException {
    try (Connection connection = node.factory("").createConnection()) {
      Session session = connection.createSession();
      MessageProducer producer = session.createProducer(QUEUE);
      producer.setDeliveryMode(mode);
      producer.send(session.createTextMessage("before"));
      node.expect("Q", "before");
      node.mqsc("DELETE QLOCAL(Q)");
      // A round trip, after which the client has heard that definitions changed.
      session.createTemporaryQueue();
      assertRefused(
          () -> producer.send(session.createTextMessage("between")),
          InvalidDestinationException.class,
          2085,
          "Queue Q");
      node.mqsc("DEFINE QLOCAL(Q)");
      producer.send(session.createTextMessage("after"));
      node.expect("Q", "after");
    }
  }

  @Test
  void aServerConnectionChannelLimitsItsClients() {
    node.mqsc("DEFINE CHANNEL(APP) CHLTYPE(SVRCONN) MAXINST(1) MAXMSGL(100)");
    PosternConnectionFactory factory = node.factory("channel=APP&reconnectMs=0");
    Class<? extends Exception> type = JMSException.class;
    assertRefused(node.factory("channel=TYPO")::createConnection, type, 2540, "TYPO");
    try (JMSContext context = factory.createContext()) {
      JMSProducer producer = context.createProducer().send(QUEUE, "fits");
      assertThat(node.mqsc("DISPLAY CHSTATUS(APP)")).contains("STATUS(RUNNING)");
      assertRefused(
          () -> producer.send(QUEUE, "x".repeat(101)),
          ResourceAllocationRuntimeException.class,
          2218,
          "MAXMSGL(100)");
      assertRefused(factory::createConnection, type, 2537, "MAXINST(1)");

      node.mqsc("STOP CHANNEL(APP)");
      assertThatThrownBy(() -> producer.send(QUEUE, "cut off"))
          .isInstanceOf(JMSRuntimeException.class);
      assertRefused(factory::createConnection, type, 2537, "START CHANNEL");
    }
    node.mqsc("START CHANNEL(APP)");
    try (JMSContext context = factory.createContext()) {
      assertThat(context.createConsumer(QUEUE).receiveBodyNoWait(String.class)).isEqualTo("fits");
    }
  }
}
