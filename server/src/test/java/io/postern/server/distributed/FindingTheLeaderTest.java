package io.postern.server.distributed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.MqscException;
import io.postern.manager.QueueManager;
import io.postern.manager.internal.LocalGroup;
import io.postern.server.testing.Ports;
import io.postern.transport.Refusal;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Queue;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Clients and channels that are given one replica's address. */
class FindingTheLeaderTest {
  private static final int PATIENCE_MS = 60_000;

  @TempDir Path temp;
  private LocalGroup group;

  @BeforeEach
  void startGroup() throws IOException {
    String script = "DEFINE QLOCAL(IN) REPLACE\nDEFINE CHANNEL(TO.GROUP) CHLTYPE(RCVR) REPLACE";
    group = LocalGroup.start("GROUP", 3, temp.resolve("group"), script);
  }

  @AfterEach
  void stopGroup() {
    group.close();
  }

  @Test
  void aReplicaThatWasGivenNoNameIsQm1() throws IOException {
    int port = Ports.reserve();
    try (QueueManager unnamed =
        QueueManager.builder()
            .data(temp.resolve("unnamed"))
            .listen(port)
            .replicas("127.0.0.1:" + port, Files.writeString(temp.resolve("key"), "k".repeat(32)))
            .start()) {
      assertThat(unnamed.name()).isEqualTo("QM1");
    }
  }

  @Test
  void aClientAndAChannelOutliveTheOnlyReplicaThatTheyWereToldOf() throws IOException {

    QueueManager first = group.leader();
    String definitions =
        """
        DEFINE QLOCAL(GROUP) USAGE(XMITQ)
        DEFINE QREMOTE(OUT) RNAME(IN) RQMNAME(GROUP)
        DEFINE CHANNEL(TO.GROUP) CHLTYPE(SDR) XMITQ(GROUP) CONNAME('127.0.0.1(%s)')
        """
            .formatted(first.port());
    try (QueueManager lone =
            QueueManager.builder("LONE").data(temp.resolve("lone")).mqsc(definitions).start();
        JMSContext sending = connect(lone, PATIENCE_MS);
        JMSContext receiving =
            new PosternConnectionFactory(first.url() + "?connectTimeoutMs=" + PATIENCE_MS)
                .createContext(JMSContext.SESSION_TRANSACTED)) {
      Queue out = sending.createQueue("OUT");
      JMSConsumer consumer = receiving.createConsumer(receiving.createQueue("IN"));
      sending.createProducer().send(out, "before");
      assertThat(consumer.receiveBody(String.class, PATIENCE_MS)).isEqualTo("before");
      // An automatic acknowledgement could still be on its way when the leader dies.
      receiving.commit();

      group.kill(first);

      sending.createProducer().send(out, "after");
      assertThat(consumer.receiveBody(String.class, PATIENCE_MS)).isEqualTo("after");
    }
  }

  /** The last replica may have been handed the lead, and takes a while to give it up. */
  @Test
  void aMinorityServesNobodyAndSaysWhy() {
    QueueManager last = follower();
    group.replicas().stream().filter(one -> one != last).forEach(QueueManager::close);
    eventually(
        () -> assertThat(refusalBy(last)).contains("Are most of its group's replicas running?"));
  }

  /** Not an assertion, so that a connection that is made fails the test at once. */
  private static String refusalBy(QueueManager replica) {
    try (JMSContext served = connect(replica, 500)) {
      throw new IllegalStateException("A minority has opened " + served);
    } catch (JMSRuntimeException refused) {
      return refused.getMessage();
    }
  }

  @Test
  void aClientOfAnotherQueueManagerDoesNotMoveToAGroupInItsUrl() throws IOException {

    QueueManager lone = QueueManager.builder("LONE").data(temp.resolve("lone")).listen(0).start();
    String url = "%s,127.0.0.1:%s?reconnectMs=1500".formatted(lone.url(), follower().port());
    try (lone;
        JMSContext client = new PosternConnectionFactory(url).createContext()) {
      Queue in = client.createQueue("IN");
      client.createProducer().send(in, "for the lone one");
      lone.close();
      assertThatThrownBy(() -> client.createProducer().send(in, "not for the group"))
          .isInstanceOf(JMSRuntimeException.class);
    }
    eventually(
        () ->
            assertThat(group.leader().mqsc("DISPLAY QLOCAL(IN) CURDEPTH")).contains("CURDEPTH(0)"));
  }

  @Test
  void aChannelPassesOverAHostThatAcceptsAndNeverAnswers() throws IOException {

    try (ServerSocket mute = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        QueueManager lone = QueueManager.builder("LONE").data(temp.resolve("lone")).start()) {
      new Thread(() -> hangUpOnAll(mute)).start();
      String ping =
          """
          DEFINE QLOCAL(GROUP) USAGE(XMITQ) REPLACE
          DEFINE CHANNEL(TO.GROUP) CHLTYPE(SDR) XMITQ(GROUP) REPLACE +
            CONNAME('127.0.0.1(%s),127.0.0.1(%s)')
          PING CHANNEL(TO.GROUP)
          """;
      eventually(
          () ->
              assertThat(lone.mqsc(ping.formatted(mute.getLocalPort(), follower().port())))
                  .contains("reached GROUP"));
      assertThatThrownBy(() -> lone.mqsc(ping.formatted(mute.getLocalPort(), Ports.reserve())))
          .as("a host that is down hides no other fault")
          .hasMessageContaining(mute.getLocalPort() + " ended");
    }
  }

  private static void hangUpOnAll(ServerSocket socket) {
    try {
      while (true) {
        socket.accept().close();
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  @Test
  void aFollowerTellsTheProgramThatEmbedsItThatItDoesNotLead() {

    eventually(
        () ->
            assertThatThrownBy(() -> follower().mqsc("DISPLAY QMGR"))
                .hasMessageContaining("does not lead"));
  }

  private QueueManager follower() {
    QueueManager leader = group.leader();
    return group.replicas().stream().filter(one -> one != leader).findFirst().orElseThrow();
  }

  /** On a busy machine, a replica can be slow to answer, and the lead can move. */
  private static void eventually(ThrowingRunnable check) {
    await()
        .atMost(Duration.ofMillis(PATIENCE_MS))
        .pollDelay(Duration.ZERO)
        .pollInSameThread()
        .ignoreExceptionsMatching(e -> e instanceof MqscException || e instanceof Refusal)
        .untilAsserted(check);
  }

  private static JMSContext connect(QueueManager manager, int timeoutMs) {
    return new PosternConnectionFactory(manager.url() + "?connectTimeoutMs=" + timeoutMs)
        .createContext();
  }
}
