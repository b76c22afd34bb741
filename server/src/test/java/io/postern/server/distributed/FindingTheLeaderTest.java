package io.postern.server.distributed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.manager.core.Replica;
import io.postern.manager.internal.LocalGroup;
import io.postern.manager.replica.GroupStatus;
import io.postern.server.testing.Ports;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Queue;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Clients and channels that are given one replica's address. */
class FindingTheLeaderTest {
  private static final int PATIENCE_MS = 60_000;

  @TempDir Path temp;
  private final List<QueueManager> replicas = new ArrayList<>();

  @BeforeEach
  void startGroup() throws IOException {
    List<Integer> ports = LocalGroup.freePorts(3);
    String addresses =
        ports.stream().map(port -> "127.0.0.1:" + port).collect(Collectors.joining(","));
    Path key = Files.writeString(temp.resolve("key"), "k".repeat(32));
    for (int i = 0; i < 3; i++) {

      replicas.add(
          QueueManager.builder("GROUP")
              .data(temp.resolve("replica" + i))
              .heapBytes(64 << 20)
              .listen(ports.get(i))
              .replicas(addresses, key)
              .mqsc("DEFINE QLOCAL(IN) REPLACE\nDEFINE CHANNEL(TO.GROUP) CHLTYPE(RCVR) REPLACE")
              .start());
    }
  }

  @AfterEach
  void stopGroup() {
    replicas.forEach(QueueManager::close);
  }

  @Test
  void aReplicaThatWasGivenNoNameIsQm1() throws IOException {

    int port = LocalGroup.freePorts(1).get(0);
    try (QueueManager unnamed =
        QueueManager.builder()
            .data(temp.resolve("unnamed"))
            .listen(port)
            .replicas("127.0.0.1:" + port, temp.resolve("key"))
            .start()) {
      assertThat(unnamed.name()).isEqualTo("QM1");
    }
  }

  @Test
  void aClientAndAChannelOutliveTheOnlyReplicaThatTheyWereToldOf() throws IOException {
    connect(replicas.get(2), PATIENCE_MS).close();
    QueueManager first = leader();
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
        JMSContext receiving = connect(first, PATIENCE_MS)) {
      Queue out = sending.createQueue("OUT");
      JMSConsumer consumer = receiving.createConsumer(receiving.createQueue("IN"));
      sending.createProducer().send(out, "before");
      assertThat(consumer.receiveBody(String.class, PATIENCE_MS)).isEqualTo("before");

      first.close();
      replicas.remove(first);

      sending.createProducer().send(out, "after");
      assertThat(consumer.receiveBody(String.class, PATIENCE_MS)).isEqualTo("after");
    }

    QueueManager second = leader();
    replicas.remove(second);
    second.close();
    assertThatThrownBy(() -> connect(replicas.get(0), 500))
        .as("a minority serves nobody")
        .isInstanceOf(JMSRuntimeException.class)
        .hasMessageContaining("This replica");
  }

  @Test
  void aClientOfAnotherQueueManagerDoesNotMoveToAGroupInItsUrl() throws IOException {
    connect(replicas.get(0), PATIENCE_MS).close();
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
    assertThat(leader().mqsc("DISPLAY QLOCAL(IN) CURDEPTH")).contains("CURDEPTH(0)");
  }

  @Test
  void aChannelPassesOverAHostThatAcceptsAndNeverAnswers() throws IOException {
    connect(replicas.get(0), PATIENCE_MS).close();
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
      assertThat(lone.mqsc(ping.formatted(mute.getLocalPort(), follower().port())))
          .contains("reached GROUP");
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
    connect(replicas.get(0), PATIENCE_MS).close();
    assertThatThrownBy(() -> follower().mqsc("DISPLAY QMGR")).hasMessageContaining("This replica");
  }

  private QueueManager follower() {
    return replicas.get((replicas.indexOf(leader()) + 1) % replicas.size());
  }

  private QueueManager leader() {
    return replicas.stream()
        .filter(
            one ->
                one.unwrap(Replica.class).settings().group().status().role()
                    == GroupStatus.Role.LEADER)
        .findFirst()
        .orElseThrow();
  }

  private static JMSContext connect(QueueManager manager, int timeoutMs) {
    return new PosternConnectionFactory(manager.url() + "?connectTimeoutMs=" + timeoutMs)
        .createContext();
  }
}
