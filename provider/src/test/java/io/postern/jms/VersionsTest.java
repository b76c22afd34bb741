package io.postern.jms;

import static io.postern.jms.Fixture.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.QueueManager;
import io.postern.transport.frame.ChannelFrame.Transfer;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Welcome;
import jakarta.jms.DeliveryMode;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Either end may be upgraded first. A proxy makes each take the other for another version. */
class VersionsTest {
  @RegisterExtension static final Fixture qm = new Fixture();

  private final List<Frame> seen = new CopyOnWriteArrayList<>();

  /** Every earlier version, this one, and the next. */
  static IntStream versions() {
    return IntStream.rangeClosed(1, Frame.VERSION + 1);
  }

  private void meetPeersOf(int version) {
    qm.proxy.observe(seen::add);
    qm.proxy.appendFields(version > Frame.VERSION ? 5 : 0);
    qm.proxy.rewrite(frame -> Proxy.asVersion(version, frame));
  }

  private void assertBothEndsKeptTo(int version) {
    int agreed = Math.min(version, Frame.VERSION);
    assertThat(seen)
        .filteredOn(Welcome.class::isInstance)
        .map(frame -> ((Welcome) frame).version())
        .containsExactly(agreed);
    assertThat(seen).allMatch(frame -> frame.type().sinceVersion() <= agreed);
  }

  @ParameterizedTest
  @MethodSource("versions")
  void aClientAndItsQueueManagerUseWhatBothKnow(int version) throws Exception {
    meetPeersOf(version);
    Session session = qm.proxiedSession(Session.SESSION_TRANSACTED);
    session
        .createProducer(qm.queue)
        .send(session.createTextMessage("a"), DeliveryMode.PERSISTENT, 4, 120_000);
    session.commit();
    MessageConsumer consumer = session.createConsumer(qm.queue);
    assertThat(text(consumer)).isEqualTo("a");
    session.rollback();
    assertThat(text(consumer)).isEqualTo("a");
    session.commit();
    session.close();

    assertThat(qm.drain(qm.queue)).isEmpty();
    assertBothEndsKeptTo(version);
  }

  @ParameterizedTest
  @MethodSource("versions")
  void soDoTheEndsOfAChannel(int version) throws Exception {
    meetPeersOf(version);
    String channel = "CHANNEL(V" + version + ")";
    qm.manager.mqsc("DEFINE " + channel + " CHLTYPE(RCVR)");
    String script =
        """
        DEFINE QLOCAL(QM1) USAGE(XMITQ)
        DEFINE %s CHLTYPE(SDR) XMITQ(QM1) CONNAME('127.0.0.1(%s)')
        START %1$s
        """
            .formatted(channel, qm.proxy.port());
    QueueManager partner =
        qm.closing(QueueManager.builder("FAR").data(qm.newFolder()).mqsc(script).listen(0).start());
    MessageConsumer consumer = qm.session(Session.AUTO_ACKNOWLEDGE).createConsumer(qm.queue);
    qm.closing(new PosternConnectionFactory(partner.url()).createContext())
        .createProducer()
        .setTimeToLive(120_000)
        .send(new PosternQueue("queue://QM1/" + qm.queue.getQueueName()), "a");

    assertThat(text(consumer)).isEqualTo("a");
    assertBothEndsKeptTo(version);
    assertThat(seen)
        .filteredOn(Transfer.class::isInstance)
        .map(frame -> ((Transfer) frame).sentAtMs() != 0)
        .containsExactly(version >= Frame.CLOCK_VERSION);
  }
}
