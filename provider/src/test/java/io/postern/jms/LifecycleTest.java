package io.postern.jms;

import static io.postern.jms.Fixture.inBackground;
import static io.postern.jms.Fixture.listener;
import static io.postern.jms.Fixture.next;
import static io.postern.jms.Fixture.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.IllegalStateException;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.QueueSession;
import jakarta.jms.ServerSession;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LifecycleTest {
  @RegisterExtension static final Fixture qm = new Fixture();

  @Test
  void closingEndsABlockedReceiveWithNull() throws Exception {
    Connection connection = qm.connect();
    MessageConsumer consumer = connection.createSession().createConsumer(qm.queue);
    Future<Message> blocked = inBackground(consumer::receive);
    connection.close();
    assertThat(blocked.get()).isNull();
    assertThatThrownBy(consumer::receive).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(connection::start).isInstanceOf(IllegalStateException.class);
    connection.close();
  }

  @Test
  void aCompletionListenerCanCloseAndStopWhileAListenerCommits() throws Exception {
    Connection connection = qm.connect();
    Session session = connection.createSession(Session.SESSION_TRANSACTED);
    Queue replies = qm.newQueue();
    MessageProducer producer = session.createProducer(replies);
    MessageConsumer consumer = session.createConsumer(qm.queue);
    CompletableFuture<Void> committed = new CompletableFuture<>();
    CompletionListener closer =
        new CompletionListener() {
          @Override
          public void onCompletion(Message message) {
            try {
              consumer.close();
              connection.stop();
            } catch (JMSException e) {
              onException(message, e);
            }
          }

          @Override
          public void onException(Message message, Exception error) {
            committed.completeExceptionally(error);
          }
        };
    consumer.setMessageListener(
        message -> {
          try {
            producer.send(message, closer);
            session.commit();
            committed.complete(null);
          } catch (JMSException e) {
            committed.completeExceptionally(e);
          }
        });
    qm.put(qm.queue, "a", "b");
    committed.get(Fixture.PATIENCE_MS, TimeUnit.MILLISECONDS);
    assertThat(qm.drain(replies)).containsExactly("a");
    assertThat(qm.drain(qm.queue)).containsExactly("b");
  }

  @Test
  void anInterruptEndsAReceiveAndLosesNothing() throws Exception {
    MessageConsumer consumer = qm.session(Session.AUTO_ACKNOWLEDGE).createConsumer(qm.queue);
    Thread.currentThread().interrupt();
    assertThatThrownBy(consumer::receive).hasCauseInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isTrue();
    qm.put(qm.queue, "a");
    assertThat(text(consumer)).isEqualTo("a");
  }

  @Test
  void anInterruptedThreadCanSendWithoutBreakingTheConnection() throws Exception {
    Session session = qm.connect(qm.factory("reconnectMs=0")).createSession();
    MessageProducer producer = session.createProducer(qm.queue);
    Thread.currentThread().interrupt();
    producer.send(session.createTextMessage("a"));
    assertThat(Thread.interrupted()).isTrue();
    assertThat(text(session.createConsumer(qm.queue))).isEqualTo("a");
  }

  @Test
  void stopWaitsForTheListenerAndStartResumes() throws Exception {
    qm.put(qm.queue, "a", "b");
    Connection connection = qm.connect();
    BlockingQueue<Message> entered = new LinkedBlockingQueue<>();
    Semaphore leave = new Semaphore(0);
    connection
        .createSession()
        .createConsumer(qm.queue)
        .setMessageListener(
            message -> {
              entered.add(message);
              leave.acquireUninterruptibly();
            });
    next(entered);
    Future<?> stop =
        inBackground(
            () -> {
              connection.stop();
              return null;
            });
    assertThat(stop).isNotDone();
    leave.release(2);
    stop.get();
    assertThat(entered.poll(100, TimeUnit.MILLISECONDS)).isNull();
    connection.start();
    assertThat(next(entered).getBody(String.class)).isEqualTo("b");
  }

  @Test
  void aCallbackCannotWaitForItself() throws Exception {
    Connection connection = qm.connect();
    Session session = connection.createSession(Session.SESSION_TRANSACTED);
    MessageProducer producer = session.createProducer(qm.queue);
    List<Throwable> errors = new CopyOnWriteArrayList<>();
    producer.send(
        session.createMessage(),
        new CompletionListener() {
          @Override
          public void onCompletion(Message message) {
            errors.add(catchThrowable(session::commit));
            errors.add(catchThrowable(producer::close));
            errors.add(catchThrowable(connection::close));
          }

          @Override
          public void onException(Message message, Exception error) {
            errors.add(error);
          }
        });
    session.commit();
    session
        .createConsumer(qm.queue)
        .setMessageListener(
            message -> {
              errors.add(catchThrowable(connection::stop));
              errors.add(catchThrowable(session::close));
            });
    await().until(() -> errors.size() == 5);
    assertThat(errors).hasOnlyElementsOfType(IllegalStateException.class).doesNotContainNull();
  }

  @Test
  void aClientIdIsSetFirstAndHeldByOneConnection() throws Exception {
    qm.closing(qm.factory("").createContext()).setClientID("billing");
    assertThatThrownBy(() -> qm.factory("clientId=billing").createConnection())
        .isInstanceOf(InvalidClientIDException.class);
    assertThatThrownBy(() -> qm.connect().setClientID("late"))
        .isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(
            () -> qm.session(Session.AUTO_ACKNOWLEDGE).createDurableConsumer(qm.topic, "s"))
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void aDurableSubscriptionKeepsMessagesUntilItIsDeleted() throws Exception {
    Session session = qm.connect(qm.factory("clientId=audit")).createSession();
    session.createDurableConsumer(qm.topic, "all", null, true).close();
    session.createProducer(qm.topic).send(session.createTextMessage("own"));
    qm.put(qm.topic, "other");
    MessageConsumer consumer = session.createDurableConsumer(qm.topic, "all", null, true);
    assertThat(text(consumer)).isEqualTo("other");
    assertThatThrownBy(() -> session.unsubscribe("all")).isInstanceOf(JMSException.class);
    consumer.close();
    session.unsubscribe("all");
    assertThatThrownBy(() -> session.unsubscribe("all"))
        .isInstanceOf(InvalidDestinationException.class);
  }

  @Test
  void aTemporaryQueueBelongsToItsConnection() throws Exception {
    Session session = qm.session(Session.AUTO_ACKNOWLEDGE);
    TemporaryQueue temporary = session.createTemporaryQueue();
    MessageProducer producer = session.createProducer(temporary);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    MessageConsumer consumer = session.createConsumer(temporary);
    qm.put(new PosternQueue(temporary.getQueueName()), "by name");
    assertThat(next(consumer).getJMSDestination()).isInstanceOf(TemporaryQueue.class);
    assertThatThrownBy(() -> qm.session(Session.AUTO_ACKNOWLEDGE).createConsumer(temporary))
        .isInstanceOf(InvalidDestinationException.class);
    assertThatThrownBy(temporary::delete).isInstanceOf(IllegalStateException.class);
    consumer.close();
    temporary.delete();
    assertThatThrownBy(() -> producer.send(session.createMessage()))
        .isInstanceOf(InvalidDestinationException.class);
  }

  @Test
  void misuseGetsTheStandardExceptions() throws Exception {
    QueueSession session =
        qm.closing(qm.factory("").createQueueConnection())
            .createQueueSession(false, Session.AUTO_ACKNOWLEDGE);
    Message message = session.createMessage();
    assertThatThrownBy(session::commit).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(session::createTemporaryTopic).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() -> session.createBrowser(qm.queue, "a =="))
        .isInstanceOf(InvalidSelectorException.class)
        .hasFieldOrPropertyWithValue("errorCode", "2459");
    assertThatThrownBy(() -> session.createReceiver(null))
        .isInstanceOf(InvalidDestinationException.class);
    assertThatThrownBy(() -> session.createSender(null).send(message))
        .isInstanceOf(UnsupportedOperationException.class);
    assertThatThrownBy(() -> session.createSender(qm.queue).send(message, 1, 10, 0))
        .hasMessageContaining("priority 10");
    assertThatThrownBy(() -> qm.factory("").createContext(9))
        .isInstanceOf(JMSRuntimeException.class);
  }

  @Test
  void contextsShareAConnectionUntilTheLastCloses() throws Exception {
    JMSContext first = qm.context(Session.AUTO_ACKNOWLEDGE);
    JMSContext second = qm.closing(first.createContext(Session.CLIENT_ACKNOWLEDGE));
    TemporaryQueue temporary = first.createTemporaryQueue();
    first.createProducer().setProperty("n", 1).setJMSType("t").send(temporary, Map.of("k", "v"));
    first.close();
    assertThatThrownBy(first::createProducer).isInstanceOf(IllegalStateRuntimeException.class);
    Message got = second.createConsumer(temporary, "n = 1 AND JMSType = 't'").receive();
    assertThat(((MapMessage) got).getString("k")).isEqualTo("v");
    second.close();
    assertThatThrownBy(() -> qm.put(temporary, "x"))
        .isInstanceOf(InvalidDestinationRuntimeException.class);
  }

  @Test
  void aConnectionConsumerFeedsAPoolOfSessions() throws Exception {
    qm.put(qm.queue, Fixture.numbers(100));
    Connection connection = qm.connect();
    Collection<String> done = new LinkedBlockingQueue<>();
    BlockingQueue<ServerSession> pool = new LinkedBlockingQueue<>();
    for (int i = 0; i < 3; i++) {
      Session session = connection.createSession(Session.SESSION_TRANSACTED);
      session.setMessageListener(
          listener(
              message -> {
                if (message.getBody(String.class).equals("7") && !message.getJMSRedelivered()) {
                  session.rollback();
                } else {
                  session.commit();
                  done.add(message.getBody(String.class));
                }
              }));
      pool.add(pooledWorker(session, pool));
    }
    ServerSessionPool workers =
        () -> {
          try {
            return pool.take();
          } catch (InterruptedException e) {
            throw new JMSException(e.toString());
          }
        };
    connection.createConnectionConsumer(qm.queue, null, workers, 10);
    await().until(() -> done.size() >= 100);
    connection.close();
    assertThat(done).containsExactlyInAnyOrder(Fixture.numbers(100));
    assertThat(qm.drain(qm.queue)).isEmpty();
  }

  @Test
  void aSlowOrFailingPoolNeitherLosesNorRepeatsAMessage() throws Exception {
    qm.put(qm.queue, Fixture.numbers(30));
    Connection connection = qm.connect();
    Session session = connection.createSession();
    List<String> done = new CopyOnWriteArrayList<>();
    session.setMessageListener(listener(message -> done.add(message.getBody(String.class))));
    AtomicInteger starts = new AtomicInteger();
    ServerSession worker = mock();
    when(worker.getSession())
        .thenAnswer(
            call -> {
              if (starts.get() == 10) {
                LockSupport.parkNanos(500_000_000); // Long enough to count as idle.
              }
              return session;
            });
    doAnswer(
            call -> {
              if (starts.incrementAndGet() == 20) {
                throw new JMSException("expected by the test");
              }
              session.run();
              return null;
            })
        .when(worker)
        .start();
    connection.createConnectionConsumer(qm.queue, null, () -> worker, 1);
    await().until(() -> done.size() >= 30);
    connection.close();
    assertThat(done).containsExactlyInAnyOrder(Fixture.numbers(30));
    assertThat(qm.drain(qm.queue)).isEmpty();
  }

  /** A server's session, which runs on another thread and then goes back to its pool. */
  private static ServerSession pooledWorker(Session session, BlockingQueue<ServerSession> pool)
      throws JMSException {
    ServerSession worker = mock();
    when(worker.getSession()).thenReturn(session);
    doAnswer(call -> CompletableFuture.runAsync(session).thenRun(() -> pool.add(worker)))
        .when(worker)
        .start();
    return worker;
  }

  @Test
  void noThreadIsLeftAfterTheLastConnectionCloses() throws Exception {
    try (JMSContext context = qm.factory("").createContext()) {
      BlockingQueue<Object> events = new LinkedBlockingQueue<>();
      context.createProducer().setAsync(Fixture.recording(events)).send(qm.queue, "a");
      context.createConsumer(qm.queue).setMessageListener(events::add);
      await().until(() -> events.size() == 2);
      assertThat(clientThreads()).isNotEmpty();
    }
    await().untilAsserted(() -> assertThat(clientThreads()).isEmpty());
  }

  private static List<String> clientThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .map(Thread::getName)
        .filter(name -> name.matches("postern-(client|session|completions|reconnection|log).*"))
        .toList();
  }
}
