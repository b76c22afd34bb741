package io.postern.jms;

import static io.postern.jms.Fixture.inBackground;
import static io.postern.jms.Fixture.listener;
import static io.postern.jms.Fixture.next;
import static io.postern.jms.Fixture.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.postern.jms.client.protocol.ConnectionSettings;
import io.postern.manager.QueueManager;
import io.postern.transport.Reason;
import io.postern.transport.frame.ConnectionFrame;
import io.postern.transport.frame.ConnectionFrame.CreateTemporary;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.frame.ManagerFrame.Replicas;
import io.postern.transport.frame.ManagerFrame.Resumed;
import io.postern.transport.frame.SessionFrame;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.frame.SessionFrame.Send;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Outages that outlast a call, other queue managers in the URL, and refusals for lack of room. */
class OutageTest {
  @RegisterExtension static final Fixture qm = new Fixture();

  private static final String IMPATIENT = "callTimeoutMs=100&reconnectMaxDelayMs=20";

  private static void awaitOutage(Session session) {
    qm.proxy.down();
    await()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> session.createConsumer(qm.newQueue()))
                    .hasMessageContainingAll("callTimeoutMs", "had no effect"));
  }

  @Test
  void callsGiveUpAndAListenerResumes() throws Exception {
    Connection connection = qm.connect(qm.proxied("callTimeoutMs=300"));
    BlockingQueue<Object> events = new LinkedBlockingQueue<>();
    connection.setExceptionListener(events::add);
    connection
        .createSession()
        .createConsumer(qm.queue)
        .setMessageListener(listener(message -> events.add(message.getBody(String.class))));
    Session session = connection.createSession();
    MessageProducer producer = session.createProducer(qm.queue);
    awaitOutage(session);

    assertThatThrownBy(() -> producer.send(session.createTextMessage("never")))
        .hasFieldOrPropertyWithValue("errorCode", "2009");
    assertThatThrownBy(session::createTemporaryQueue).hasMessageContaining("callTimeoutMs");
    qm.proxy.up();
    qm.put(qm.queue, "later");
    assertThat(next(events)).isEqualTo("later");
  }

  @Test
  void aLeaderThatCannotTakeALoginIsNotTakenForAStranger() {
    String self = "127.0.0.1:" + qm.proxy.port();
    qm.proxy.answer(frame -> frame instanceof Hello ? new Replicas(self, List.of(self)) : null);
    PosternConnectionFactory factory =
        new PosternConnectionFactory(qm.proxy.url() + "?connectTimeoutMs=200");
    // On a busy machine, even the first answer can be too late.
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThatThrownBy(factory::createContext)
                    .hasMessageContaining("is a replica, but did not take the login"));
  }

  @Test
  void aLogAppenderCanSendThroughTheConnectionWhoseOutageItReports() throws Exception {
    Session session = qm.connect(qm.proxied("")).createSession();
    MessageProducer producer = session.createProducer(qm.queue);
    MessageConsumer log = qm.session(Session.AUTO_ACKNOWLEDGE).createConsumer(qm.queue);
    MessageListener appender = listener(producer::send);
    PrintStream usual = System.err;
    Message line = session.createTextMessage("logged");
    System.setErr(
        new PrintStream(usual) {
          @Override
          public void println(String text) {
            if (text.contains("Reconnecting to " + qm.proxy.url())) {
              appender.onMessage(line);
            }
          }
        });
    try {
      qm.proxy.cut();
      assertThat(text(log)).isEqualTo("logged");
    } finally {
      System.setErr(usual);
    }
  }

  @Test
  void reconnectionHasNoLimitByDefault() {
    ConnectionSettings settings = ConnectionSettings.of("tcp://host", Map.of());
    assertThat(settings.reconnectMs()).isEqualTo(ConnectionSettings.NO_LIMIT);
    assertThat(settings.callTimeoutMs()).isEqualTo(30_000);
  }

  @Test
  void aSendInFlightEndsAsUnknownAndIsNotRepeated() throws Exception {
    Session session = qm.connect(qm.proxied(IMPATIENT)).createSession();
    MessageProducer producer = session.createProducer(qm.queue);
    qm.proxy.loseReply(Send.class::isInstance, qm.proxy::down);
    assertThatThrownBy(() -> producer.send(session.createTextMessage("a")))
        .isInstanceOf(UnknownOutcomeException.class);
    qm.proxy.up();
    await().ignoreExceptions().untilAsserted(() -> producer.send(session.createTextMessage("b")));
    assertThat(qm.drain(qm.queue)).containsExactly("a", "b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "DEFINE USER(ann) PASSWORD('a long password')"})
  void aConnectionWaitsForItsOwnQueueManager(String mqscOfOther) throws Exception {
    Proxy second = qm.closing(new Proxy());
    second.forwardTo(
        qm.closing(
                QueueManager.builder("QM1")
                    .data(qm.newFolder())
                    .mqsc(mqscOfOther)
                    .listen(0)
                    .start())
            .port());
    Session session =
        qm.connect(new PosternConnectionFactory(qm.proxy.url() + "," + second.url()))
            .createSession();
    MessageConsumer consumer = session.createConsumer(qm.queue);
    qm.proxy.down();
    await().until(() -> second.transports() > 1);
    qm.proxy.up();
    qm.put(qm.queue, "order");
    assertThat(text(consumer)).isEqualTo("order");
  }

  @Test
  void anOptionAllowsAnyQueueManager() throws Exception {
    QueueManager other =
        qm.closing(QueueManager.builder("QM2").data(qm.newFolder()).listen(0).start());
    String url = qm.proxy.url() + "," + other.url() + "?reconnectToAny=true";
    MessageConsumer consumer =
        qm.connect(new PosternConnectionFactory(url)).createSession().createConsumer(qm.queue);
    qm.proxy.down();
    qm.closing(new PosternConnectionFactory(other.url()).createContext())
        .createProducer()
        .send(qm.queue, "there");
    assertThat(text(consumer)).isEqualTo("there");
  }

  @ParameterizedTest
  @ValueSource(classes = {OpenSession.class, OpenConsumer.class, CreateTemporary.class})
  void whatIsRefusedForLackOfRoomIsRestoredLater(Class<?> refused) throws Exception {
    Session session = qm.proxiedSession(Session.AUTO_ACKNOWLEDGE);
    TemporaryQueue temporary = session.createTemporaryQueue();
    BlockingQueue<Message> got = new LinkedBlockingQueue<>();
    session.createConsumer(temporary).setMessageListener(got::add);
    AtomicInteger asked = new AtomicInteger();
    qm.proxy.answer(
        frame -> {
          if (!refused.isInstance(frame) || asked.incrementAndGet() > 1) {
            return null;
          }
          int request =
              frame instanceof SessionFrame own
                  ? own.request()
                  : ((ConnectionFrame) frame).request();
          return new Refused(request, Reason.HANDLE_NOT_AVAILABLE, "No room");
        });
    qm.restart();

    await().until(() -> asked.get() > 1);
    await().ignoreExceptions().untilAsserted(() -> qm.put(temporary, "a"));
    assertThat(next(got).getBody(String.class)).isEqualTo("a");
  }

  /** Refuses so many of these frames for lack of memory, and counts all that come. */
  private static AtomicInteger refuse(Class<? extends SessionFrame> type, int times) {
    AtomicInteger asked = new AtomicInteger();
    qm.proxy.answer(
        frame ->
            type.isInstance(frame) && asked.incrementAndGet() <= times
                ? new Refused(type.cast(frame).request(), Reason.Q_SPACE_NOT_AVAILABLE, "No room")
                : null);
    return asked;
  }

  @Test
  void aRefusedSessionOrConsumerIsAnExceptionOfThatCallAlone() throws Exception {
    Connection connection = qm.connect(qm.proxied("reconnectMs=0"));
    for (int i = 0; i < OpenSession.NEVER_REFUSED; i++) {
      connection.createSession().createConsumer(qm.newQueue());
    }
    refuse(OpenSession.class, 1);
    assertThatThrownBy(connection::createSession)
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContaining("No room");
    Session session = connection.createSession();
    refuse(OpenConsumer.class, 1);
    assertThatThrownBy(() -> session.createConsumer(qm.queue))
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContaining("No room");
    qm.put(qm.queue, "a");
    assertThat(text(session.createConsumer(qm.queue))).isEqualTo("a");
  }

  @Test
  void aReceiveWaitsWhileItsConsumerCannotBeRestored() throws Exception {
    MessageConsumer consumer = qm.proxiedSession(Session.AUTO_ACKNOWLEDGE).createConsumer(qm.queue);
    AtomicInteger asked = refuse(OpenConsumer.class, 1);
    qm.proxy.cut();
    qm.put(qm.queue, "a");
    assertThat(text(consumer)).isEqualTo("a");
    assertThat(asked).hasValue(2);
  }

  @Test
  void closingASessionThatCannotResumeLeavesTheConnectionAlive() throws Exception {
    Connection connection = qm.connect(qm.proxied(""));
    Session session = connection.createSession();
    CompletableFuture<Void> asked = new CompletableFuture<>();
    CompletableFuture<Void> closed = new CompletableFuture<>();
    qm.proxy.answer(
        frame -> {
          if (frame instanceof OpenSession open && asked.complete(null)) {
            closed.join();
            return new Refused(open.request(), Reason.Q_SPACE_NOT_AVAILABLE, "No room");
          }
          return null;
        });
    qm.proxy.cut();
    asked.join();
    Future<?> closing =
        inBackground(
            () -> {
              session.close();
              return null;
            });
    closed.complete(null);
    closing.get();
    qm.put(qm.queue, "a");
    assertThat(text(connection.createSession().createConsumer(qm.queue))).isEqualTo("a");
  }

  @Test
  void aRefusalWhoseAnswerWasLostReachesTheSender() throws Exception {
    Session session = qm.proxiedSession(Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(qm.queue);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    qm.proxy.loseRequest(Send.class::isInstance);
    qm.proxy.rewrite(
        frame ->
            frame instanceof Resumed answer ? new Resumed(answer.request(), 1, 1, true) : frame);
    producer.send(session.createMessage());
    session.createConsumer(qm.queue);

    assertThatThrownBy(() -> producer.send(session.createTextMessage("unsent")))
        .hasMessageContainingAll("Up to 1 earlier", "sent nothing");
    producer.send(session.createTextMessage("next"));
    session.close();
    assertThat(qm.drain(qm.queue)).containsExactly("next");
  }

  @Test
  void aContextThatReportsARefusalAsItClosesStillLeavesItsConnection() {
    JMSContext context = qm.proxied("clientId=sole").createContext();
    qm.proxy.loseRequest(Send.class::isInstance);
    qm.proxy.rewrite(
        frame ->
            frame instanceof Resumed answer ? new Resumed(answer.request(), 1, 1, true) : frame);
    context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT).send(qm.queue, "a");
    context.createConsumer(qm.queue);

    assertThatThrownBy(context::close).hasMessageContaining("Up to 1 earlier");
    assertThat(qm.closing(qm.factory("clientId=sole").createContext()).getClientID())
        .isEqualTo("sole");
  }

  @Test
  void aRefusalThatCutsTheTransportReachesTheSender() throws Exception {
    Session session = qm.connect(qm.proxied("reconnectMaxDelayMs=20")).createSession();
    MessageProducer producer = session.createProducer(qm.queue);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    qm.proxy.answer(
        frame ->
            frame instanceof Send ? new Refused(0, Reason.Q_SPACE_NOT_AVAILABLE, "No room") : null);
    qm.proxy.rewrite(
        frame ->
            frame instanceof Resumed answer ? new Resumed(answer.request(), 1, 1, true) : frame);
    producer.send(session.createMessage());
    session.createConsumer(qm.queue); // Its answer follows the refusal.
    qm.proxy.cut();
    session.createConsumer(qm.queue);

    assertThatThrownBy(session::close)
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContainingAll("Up to 1 earlier", "No room");
  }

  @Test
  void unawaitedSendsInFlightAreBounded() throws Exception {
    Session session = qm.proxiedSession(Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(qm.queue);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    qm.proxy.fallSilent();
    AtomicInteger sent = new AtomicInteger();
    Future<?> sender =
        inBackground(
            () -> {
              while (sent.incrementAndGet() < 11_000) {
                producer.send(session.createMessage());
              }
              return null;
            });
    assertThat(sender).isNotDone();
    sender.cancel(true);
    qm.proxy.down();
  }
}
