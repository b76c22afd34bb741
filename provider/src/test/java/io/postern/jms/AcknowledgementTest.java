package io.postern.jms;

import static io.postern.jms.Fixture.listener;
import static io.postern.jms.Fixture.next;
import static io.postern.jms.Fixture.numbers;
import static io.postern.jms.Fixture.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.SessionFrame.Settle;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageFormatRuntimeException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AcknowledgementTest {
  @RegisterExtension static final Fixture qm = new Fixture();

  @Test
  void theNextPersistentMessageWaitsUntilTheLastIsAcknowledgedOnDisk() throws Exception {
    qm.put(qm.queue, numbers(100));
    Set<Integer> asked = ConcurrentHashMap.newKeySet();
    AtomicInteger confirmed = new AtomicInteger();
    qm.proxy.observe(
        frame -> {
          if (frame instanceof Settle settle) {
            asked.add(settle.request());
          } else if (frame instanceof Done done && asked.contains(done.request())) {
            confirmed.incrementAndGet();
          }
        });
    MessageConsumer consumer = qm.proxiedSession(Session.AUTO_ACKNOWLEDGE).createConsumer(qm.queue);
    for (int i = 0; i < 100; i++) {
      assertThat(text(consumer)).isEqualTo("" + i);
      assertThat(confirmed).hasValueGreaterThanOrEqualTo(i);
    }
  }

  @Test
  void aQuietLazyConsumerStillAcknowledges() throws Exception {
    qm.put(qm.queue, "a");
    BlockingQueue<Frame> settles = new LinkedBlockingQueue<>();
    qm.proxy.observe(
        frame -> Optional.of(frame).filter(Settle.class::isInstance).ifPresent(settles::add));
    next(qm.proxiedSession(Session.DUPS_OK_ACKNOWLEDGE).createConsumer(qm.queue));
    assertThat(((Settle) next(settles)).taken()).extracting(AckPosition::tag).containsExactly(1L);
  }

  @ParameterizedTest
  @ValueSource(ints = {Session.AUTO_ACKNOWLEDGE, Session.DUPS_OK_ACKNOWLEDGE})
  void whatWasOnlyPrefetchedGoesBackUnmarked(int mode) throws Exception {
    qm.put(qm.queue, numbers(100));
    try (Session session = qm.session(mode)) {
      MessageConsumer consumer = session.createConsumer(qm.queue);
      for (int i = 0; i < 30; i++) {
        next(consumer);
      }
    }
    MessageConsumer consumer = qm.session(mode).createConsumer(qm.queue);
    for (int i = 30; i < 100; i++) {
      Message message = next(consumer);
      assertThat(message.getBody(String.class)).isEqualTo("" + i);
      assertThat(message.getJMSRedelivered()).isFalse();
    }
  }

  @Test
  void aRollbackRedeliversInOrderAndDropsSends() throws Exception {
    qm.put(qm.queue, numbers(50));
    Queue out = qm.newQueue();
    Session session = qm.session(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = session.createConsumer(qm.queue);
    MessageProducer producer = session.createProducer(out);
    for (int i = 0; i < 20; i++) {
      producer.send(next(consumer));
    }
    session.rollback();
    for (int i = 0; i < 50; i++) {
      Message message = next(consumer);
      assertThat(message.getIntProperty("JMSXDeliveryCount")).isEqualTo(i < 20 ? 2 : 1);
      producer.send(message);
    }
    assertThat(qm.drain(out)).isEmpty();
    consumer.close();
    session.commit();
    session.close();
    assertThat(qm.drain(out)).containsExactly(numbers(50));
    assertThat(qm.drain(qm.queue)).isEmpty();
  }

  @Test
  void acknowledgeCoversEveryConsumerAndRecoverTheRest() throws Exception {
    Queue other = qm.newQueue();
    qm.put(qm.queue, "a", "b");
    qm.put(other, "x");
    Session session = qm.session(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = session.createConsumer(qm.queue);
    Message first = next(consumer);
    next(session.createConsumer(other));
    first.acknowledge();
    next(consumer);
    session.recover();
    assertThat(next(consumer).getJMSRedelivered()).isTrue();
    session.close();

    assertThatThrownBy(first::acknowledge).isInstanceOf(IllegalStateException.class);
    assertThat(qm.drain(qm.queue)).containsExactly("b");
    assertThat(qm.drain(other)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {Session.AUTO_ACKNOWLEDGE, Session.DUPS_OK_ACKNOWLEDGE})
  void aListenerThatThrowsGetsOnlyThatMessageAgain(int mode) throws Exception {
    qm.put(qm.queue, "a", "b", "c");
    List<String> seen = new CopyOnWriteArrayList<>();
    qm.session(mode)
        .createConsumer(qm.queue)
        .setMessageListener(
            listener(
                message -> {
                  seen.add(message.getBody(String.class));
                  if (seen.size() == 2) {
                    throw new Exception("expected by the test");
                  }
                }));
    await().until(() -> seen.contains("c"));
    assertThat(seen).containsExactly("a", "b", "b", "c");
  }

  @Test
  void aListenerMayCloseItsConsumerAndStillConsumeTheMessage() throws Exception {
    qm.put(qm.queue, "a", "b");
    Session session = qm.session(Session.AUTO_ACKNOWLEDGE);
    MessageConsumer consumer = session.createConsumer(qm.queue);
    BlockingQueue<Message> seen = new LinkedBlockingQueue<>();
    consumer.setMessageListener(
        listener(
            message -> {
              consumer.close();
              seen.add(message);
            }));
    next(seen);
    session.close();
    assertThat(qm.drain(qm.queue)).containsExactly("b");
  }

  @Test
  void aBodyOfTheWrongTypeIsLeftForTheNextReceive() throws Exception {
    qm.put(qm.queue, "a", "b");
    JMSContext context = qm.context(Session.AUTO_ACKNOWLEDGE);
    JMSConsumer consumer = context.createConsumer(qm.queue);
    assertThatThrownBy(() -> consumer.receiveBody(byte[].class))
        .isInstanceOf(MessageFormatRuntimeException.class);
    Message again = consumer.receive();
    assertThat(again.getBody(String.class)).isEqualTo("a");
    assertThat(again.getJMSRedelivered()).isFalse();
    assertThat(consumer.receiveBody(String.class)).isEqualTo("b");
    context.close();
    assertThat(qm.drain(qm.queue)).isEmpty();
  }
}
