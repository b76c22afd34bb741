package io.postern.jms;

import static io.postern.jms.Fixture.next;
import static io.postern.jms.Fixture.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import io.postern.jms.message.Messages;
import io.postern.manager.QueueManager;
import io.postern.transport.frame.ChannelFrame.Transfer;
import io.postern.transport.frame.ConnectionFrame.InquireTime;
import io.postern.transport.frame.DeliveryEvent;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Deliver;
import io.postern.transport.frame.ManagerFrame.Time;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.frame.SessionFrame.Notice;
import io.postern.transport.message.Envelope;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The queue manager's clock is this JVM's, so a proxy shifts the times that the two ends see. */
class ClockTest {
  @RegisterExtension static final Fixture qm = new Fixture();

  private static final long SKEW_MS = 300_000;
  private static final int EXPIRATION_OFFSET = 36;

  private final AtomicLong aheadMs = new AtomicLong();

  /** Makes the queue manager's clock seem ahead to the client, and leaves messages as they are. */
  private Session skewedSession(long byMs) throws JMSException {
    aheadMs.set(byMs);
    qm.proxy.rewrite(
        frame -> {
          if (frame instanceof Welcome was) {
            return new Welcome(
                was.request(),
                was.manager(),
                was.incarnation(),
                was.bootId(),
                was.version(),
                was.nowMs() + aheadMs.get());
          }
          return frame instanceof Time was
              ? new Time(was.request(), was.nowMs() + aheadMs.get())
              : frame;
        });
    return qm.proxiedSession(Session.AUTO_ACKNOWLEDGE);
  }

  private static void expireEarlier(Envelope message) {
    ByteBuffer.wrap(message.bytes()).putLong(EXPIRATION_OFFSET, message.expiration() - SKEW_MS);
  }

  private static void sendWithLife(long lifeMs) {
    qm.context(Session.AUTO_ACKNOWLEDGE).createProducer().setTimeToLive(lifeMs).send(qm.queue, "a");
  }

  @ParameterizedTest
  @ValueSource(longs = {-SKEW_MS, SKEW_MS})
  void deadlinesCountFromTheQueueManagersClock(long byMs) throws Exception {
    Session session = skewedSession(byMs);
    MessageProducer producer = session.createProducer(qm.queue);
    producer.setTimeToLive(120_000);
    producer.setDeliveryDelay(60_000);
    Message message = session.createMessage();
    producer.send(message);
    long nowMs = System.currentTimeMillis() + byMs;
    assertThat(message.getJMSExpiration()).isCloseTo(nowMs + 120_000, within(30_000L));
    assertThat(message.getJMSDeliveryTime()).isEqualTo(message.getJMSExpiration() - 60_000);
  }

  @Test
  void aStepOfTheQueueManagersClockIsFollowed() throws Exception {
    Session session = skewedSession(0);
    MessageProducer producer = session.createProducer(qm.topic);
    Message message = session.createMessage();
    aheadMs.set(SKEW_MS);
    await()
        .untilAsserted(
            () -> {
              producer.send(message);
              assertThat(message.getJMSTimestamp())
                  .isGreaterThan(System.currentTimeMillis() + SKEW_MS / 2);
            });
  }

  @Test
  void aClientThatIsWrongAboutTheTimeDestroysNothing() throws Exception {
    sendWithLife(120_000);
    MessageConsumer consumer = skewedSession(SKEW_MS).createConsumer(qm.queue);
    qm.proxy.observe(
        frame -> {
          if (frame instanceof Notice notice && notice.event() == DeliveryEvent.EXPIRED) {
            aheadMs.set(0);
          }
        });
    assertThat(next(consumer).getJMSRedelivered()).isFalse();
    assertThat(aheadMs).hasValue(0);
  }

  @Test
  void theTimeLeftThatABridgePassesOnCountsFromTheQueueManagersClock() throws Exception {
    sendWithLife(120_000);
    Message message = next(skewedSession(-SKEW_MS).createConsumer(qm.queue));
    assertThat(Messages.timeLeftMs(message)).isCloseTo(SKEW_MS + 120_000, within(30_000L));
  }

  @Test
  void aVersion1ClientWhoseClockIsAheadIsToldSo() throws Exception {
    sendWithLife(120_000);
    qm.proxy.rewrite(
        frame -> {
          if (frame instanceof Deliver delivery) {
            expireEarlier(delivery.message());
          }
          return Proxy.asVersion(1, frame);
        });
    MessageConsumer consumer = qm.proxiedSession(Session.AUTO_ACKNOWLEDGE).createConsumer(qm.queue);
    assertThatThrownBy(() -> next(consumer)).hasMessageContaining("Correct its clock");
    assertThat(qm.drain(qm.queue)).containsExactly("a");
  }

  @Test
  void aVersion1QueueManagerIsNeverAskedTheTime() throws Exception {
    List<Frame> seen = new CopyOnWriteArrayList<>();
    qm.proxy.observe(seen::add);
    qm.proxy.rewrite(frame -> Proxy.asVersion(1, frame));
    Session session = qm.proxiedSession(Session.AUTO_ACKNOWLEDGE);
    session
        .createProducer(qm.queue)
        .send(session.createTextMessage("a"), DeliveryMode.PERSISTENT, 4, 120_000);
    assertThat(text(session.createConsumer(qm.queue))).isEqualTo("a");
    assertThat(seen)
        .noneMatch(InquireTime.class::isInstance)
        .anyMatch(frame -> frame instanceof Welcome welcome && !welcome.hasClock());
  }

  @Test
  void aMessageKeepsItsTimeLeftAcrossAChannel() throws Exception {
    qm.manager.mqsc("DEFINE CHANNEL(SLOW.QM1) CHLTYPE(RCVR)");
    qm.proxy.rewrite(
        frame -> {
          if (frame instanceof Transfer was) {
            expireEarlier(was.message());
            return new Transfer(was.sequence(), was.message(), was.sentAtMs() - SKEW_MS);
          }
          return frame;
        });
    String script =
        """
        DEFINE QLOCAL(QM1) USAGE(XMITQ)
        DEFINE CHANNEL(SLOW.QM1) CHLTYPE(SDR) XMITQ(QM1) CONNAME('127.0.0.1(%s)')
        START CHANNEL(SLOW.QM1)
        """
            .formatted(qm.proxy.port());
    QueueManager slow =
        qm.closing(
            QueueManager.builder("SLOW").data(qm.newFolder()).mqsc(script).listen(0).start());
    MessageConsumer consumer = qm.session(Session.AUTO_ACKNOWLEDGE).createConsumer(qm.queue);
    qm.closing(new PosternConnectionFactory(slow.url()).createContext())
        .createProducer()
        .setTimeToLive(120_000)
        .send(new PosternQueue("queue://QM1/" + qm.queue.getQueueName()), "a");

    assertThat(next(consumer).getJMSExpiration())
        .isCloseTo(System.currentTimeMillis() + 120_000, within(30_000L));
  }
}
