package io.postern.jms;

import static io.postern.jms.Fixture.inBackground;
import static io.postern.jms.Fixture.listener;
import static io.postern.jms.Fixture.next;
import static io.postern.jms.Fixture.numbers;
import static io.postern.jms.Fixture.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.session.JmsConsumer;
import jakarta.jms.Connection;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever happens while a listener has a message, the message comes again if the listener fails.
 */
class FailingListenerTest {
  @RegisterExtension static final Fixture qm = new Fixture();

  enum Disturbance {
    BROWSER,
    CLOSED_CONSUMER,
    STOP,
    LOST_TRANSPORT,
    NESTED_RECEIVE,
    NESTED_RECEIVE_BODY
  }

  static Stream<Arguments> cases() {
    return Stream.of(Disturbance.values())
        .flatMap(
            disturbance ->
                IntStream.of(
                        Session.AUTO_ACKNOWLEDGE,
                        Session.DUPS_OK_ACKNOWLEDGE,
                        Session.CLIENT_ACKNOWLEDGE,
                        Session.SESSION_TRANSACTED)
                    .mapToObj(mode -> Arguments.of(disturbance, mode)));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void itsMessageIsNotLost(Disturbance disturbance, int mode) throws Exception {
    Queue side = qm.newQueue();
    qm.put(side, "side");
    qm.put(qm.queue, numbers(60));
    Connection connection = qm.connect(qm.proxied(""));
    Session session = connection.createSession(mode);
    JmsConsumer nested = (JmsConsumer) session.createConsumer(side);
    MessageConsumer consumer = session.createConsumer(qm.queue);
    Set<String> done = ConcurrentHashMap.newKeySet();
    CountDownLatch failed = new CountDownLatch(1);
    consumer.setMessageListener(
        listener(
            message -> {
              String text = message.getBody(String.class);
              if (!text.equals("40") || failed.getCount() == 0) {
                done.add(text);
                return;
              }
              switch (disturbance) {
                case BROWSER -> connection.createSession().createBrowser(qm.queue).close();
                case CLOSED_CONSUMER -> consumer.close();
                case STOP ->
                    inBackground(
                        () -> {
                          connection.stop();
                          return null;
                        });
                case LOST_TRANSPORT -> qm.proxy.cut();
                case NESTED_RECEIVE -> {
                  connection.createSession().createBrowser(qm.queue).close();
                  next(nested);
                }
                case NESTED_RECEIVE_BODY -> nested.receiveBody(String.class, Fixture.PATIENCE_MS);
              }
              Thread.sleep(60); // Longer than an acknowledgement is put off.
              failed.countDown();
              throw new IllegalStateException("The database is down");
            }));
    failed.await();
    connection.close();

    done.addAll(qm.drain(qm.queue));
    assertThat(done).containsExactlyInAnyOrder(numbers(60));
  }
}
