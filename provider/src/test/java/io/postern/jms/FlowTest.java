package io.postern.jms;

import static io.postern.jms.Fixture.listener;
import static io.postern.jms.Fixture.next;
import static io.postern.jms.Fixture.numbers;
import static io.postern.jms.Fixture.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.SessionFrame.CloseConsumer;
import io.postern.transport.frame.SessionFrame.OpenConsumer;
import io.postern.transport.frame.SessionFrame.Send;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FlowTest {
  @RegisterExtension static final Fixture qm = new Fixture();

  @Test
  void aConsumerThatHasNotAskedHoldsNothing() throws Exception {
    qm.session(Session.AUTO_ACKNOWLEDGE).createConsumer(qm.queue);
    Connection stopped = qm.closing(qm.factory("").createConnection());
    MessageConsumer waiting = stopped.createSession().createConsumer(qm.queue);
    qm.put(qm.queue, "a", "b");
    assertThat(waiting.receive(20)).isNull();
    assertThat(qm.drain(qm.queue)).containsExactly("a", "b");
  }

  @Test
  void aShortReceiveFindsWhatIsThere() throws Exception {
    Session session = qm.session(Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = qm.session(Session.AUTO_ACKNOWLEDGE).createProducer(qm.queue);
    MessageConsumer consumer = session.createConsumer(qm.queue);
    for (int i = 0; i < 100; i++) {
      assertThat(consumer.receiveNoWait()).isNull();
      producer.send(session.createMessage());
      assertThat(i % 2 == 0 ? consumer.receiveNoWait() : consumer.receive(1)).isNotNull();
    }
  }

  @Test
  void aLateAnswerToAnEarlierReceiveDoesNotHideAMessage() throws Exception {
    qm.put(qm.queue, numbers(3));
    qm.proxy.observe(frame -> LockSupport.parkNanos(frame instanceof Done ? 50_000_000 : 0));
    MessageConsumer consumer =
        qm.proxiedSession(Session.DUPS_OK_ACKNOWLEDGE).createConsumer(qm.queue);
    for (int i = 0; i < 3; i++) {
      assertThat(consumer.receiveNoWait()).isNotNull();
    }
  }

  @Test
  void anIdleConsumerGivesBackWhatItPrefetched() throws Exception {
    qm.put(qm.queue, numbers(300));
    MessageConsumer idle = qm.session(Session.DUPS_OK_ACKNOWLEDGE).createConsumer(qm.queue);
    for (int i = 0; i < 100; i++) {
      next(idle);
    }
    MessageConsumer other = qm.session(Session.DUPS_OK_ACKNOWLEDGE).createConsumer(qm.queue);
    Set<String> rest = new HashSet<>();
    while (rest.size() < 200) {
      assertThat(rest.add(text(other))).isTrue();
    }
    assertThat(idle.receiveNoWait()).isNull();
  }

  @Test
  void aSlowConsumerHoldsNothing() throws Exception {
    qm.put(qm.queue, numbers(50));
    AtomicInteger delivered = new AtomicInteger();
    qm.proxy.observe(frame -> delivered.addAndGet(frame instanceof Deliver ? 1 : 0));
    Session session = qm.proxiedSession(Session.AUTO_ACKNOWLEDGE);
    MessageConsumer consumer = session.createConsumer(qm.queue);
    for (int i = 0; i < 5; i++) {
      next(consumer);
      Thread.sleep(60); // The work that makes it slow.
    }
    session.close();
    assertThat(delivered).hasValue(5);
  }

  @Test
  void aMessageThatExpiredInTheBufferIsNotHandedOver() throws Exception {
    long beganMs = System.currentTimeMillis();
    Session session = qm.session(Session.DUPS_OK_ACKNOWLEDGE);
    MessageConsumer consumer = session.createConsumer(qm.topic);
    MessageProducer producer = session.createProducer(qm.topic);
    qm.put(qm.topic, numbers(100));
    for (int i = 0; i < 100; i++) {
      next(consumer);
    }
    Message brief = session.createTextMessage("brief");
    producer.send(brief, DeliveryMode.PERSISTENT, 4, 200);
    producer.send(session.createTextMessage("lasting"));
    // The client's reading of the queue manager's clock lags by as long as it took to arrive.
    long maxLagMs = System.currentTimeMillis() - beganMs;
    await().until(() -> System.currentTimeMillis() > brief.getJMSExpiration() + maxLagMs);
    assertThat(text(consumer)).isEqualTo("lasting");
  }

  @Test
  void closeWaitsForEveryUnawaitedSend() throws Exception {
    String[] texts = numbers(30_000);
    try (JMSContext context = qm.factory("").createContext()) {
      JMSProducer producer = context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      for (String text : texts) {
        producer.send(qm.queue, text);
      }
    }
    assertThat(qm.drain(qm.queue).equals(List.of(texts))).isTrue();
  }

  @Test
  void aProducerStopsWhenNothingIsConfirmed() throws Exception {
    Connection connection = qm.connect(qm.proxied(""));
    Session session = connection.createSession();
    MessageProducer producer = session.createProducer(qm.queue);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    qm.proxy.fallSilent();
    AtomicInteger sent = new AtomicInteger();
    Thread sender =
        new Thread(
            new FutureTask<>(
                () -> {
                  for (; sent.get() < 100; sent.incrementAndGet()) {
                    producer.send(session.createTextMessage(sent + " ".repeat(100_000)));
                  }
                  return null;
                }));
    sender.start();
    await().until(() -> sender.getState() == Thread.State.WAITING && sent.get() >= 20);
    assertThat(sent).hasValueLessThan(25);

    qm.proxy.cut();
    sender.join();
    connection.close();
    assertThat(qm.drain(qm.queue).stream().map(String::strip)).containsExactly(numbers(100));
  }

  @Test
  void asynchronousSendsCompleteInOrderBeforeCloseReturns() throws Exception {
    Session session = qm.session(Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(qm.queue);
    BlockingQueue<Object> outcomes = new LinkedBlockingQueue<>();
    List<Object> sent = new ArrayList<>();
    for (String text : numbers(2000)) {
      Message message = session.createTextMessage(text);
      sent.add(message);
      producer.send(message, Fixture.recording(outcomes));
    }
    producer.close();
    assertThat(new ArrayList<>(outcomes)).isEqualTo(sent);
  }

  @Test
  void aBrowserPagesThroughAllAndTakesNone() throws Exception {
    qm.put(qm.queue, numbers(700));
    Enumeration<?> all =
        qm.session(Session.AUTO_ACKNOWLEDGE).createBrowser(qm.queue).getEnumeration();
    List<String> seen = new ArrayList<>();
    while (all.hasMoreElements()) {
      seen.add(((TextMessage) all.nextElement()).getText());
    }
    assertThat(seen).containsExactly(numbers(700)).isEqualTo(qm.drain(qm.queue));
  }

  @Test
  void competingListenersShareAQueueWithNoLossOrRepeat() throws Exception {
    Collection<String> seen = new LinkedBlockingQueue<>();
    Connection connection = qm.connect();
    for (int i = 0; i < 4; i++) {
      connection
          .createSession(i % 2 == 0 ? Session.AUTO_ACKNOWLEDGE : Session.DUPS_OK_ACKNOWLEDGE)
          .createConsumer(qm.queue)
          .setMessageListener(listener(message -> seen.add(message.getBody(String.class))));
    }
    qm.put(qm.queue, numbers(3000));
    await().until(() -> seen.size() >= 3000);
    connection.close();
    assertThat(seen).hasSize(3000).doesNotHaveDuplicates();
    assertThat(qm.drain(qm.queue)).isEmpty();
  }

  @Test
  void aReceiveThatWaitsOnAStoppedConnectionHoldsNothing() throws Exception {
    Connection stopped = qm.connect();
    MessageConsumer waiting = stopped.createSession().createConsumer(qm.queue);
    Fixture.inBackground(waiting::receive);
    stopped.stop();
    qm.put(qm.queue, "a");
    assertThat(Fixture.text(qm.session(Session.AUTO_ACKNOWLEDGE).createConsumer(qm.queue)))
        .isEqualTo("a");
  }

  @Test
  void abandonedEnumerationsDoNotPileUp() throws Exception {
    qm.put(qm.queue, "a");
    AtomicInteger open = new AtomicInteger();
    qm.proxy.observe(
        frame ->
            open.addAndGet(
                frame instanceof OpenConsumer ? 1 : frame instanceof CloseConsumer ? -1 : 0));
    Session session = qm.proxiedSession(Session.AUTO_ACKNOWLEDGE);
    Enumeration<?> oldest = session.createBrowser(qm.queue).getEnumeration();
    for (int i = 0; i < 400; i++) {
      session.createBrowser(qm.queue).getEnumeration().nextElement();
    }
    assertThat(open).hasValue(256);
    assertThatThrownBy(oldest::hasMoreElements).hasMessageContaining("Start again");
  }

  @Test
  void aCommitThatIsRefusedKeepsTheOrder() throws Exception {
    qm.put(qm.queue, Fixture.numbers(60));
    Session session = qm.proxiedSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = session.createConsumer(qm.queue);
    for (int i = 0; i < 30; i++) {
      Fixture.next(consumer);
    }
    // An unawaited send that is refused dooms the transaction.
    qm.proxy.rewrite(
        frame ->
            frame instanceof Send send
                ? new Send(
                    send.session(),
                    send.request(),
                    send.sequence(),
                    true,
                    send.message().with(send.message().descriptor().from("another")))
                : frame);
    session.createProducer(qm.newQueue()).send(session.createMessage());
    assertThatThrownBy(session::commit).isInstanceOf(JMSException.class);
    assertThat(Fixture.text(consumer)).isEqualTo("0");
  }
}
