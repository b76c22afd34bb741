package io.postern.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.jms.PosternConnectionFactory;
import io.postern.jms.PosternQueue;
import io.postern.manager.QueueManager;
import io.postern.server.testing.Program;
import io.postern.server.testing.ServerProcess;
import jakarta.jms.InvalidSelectorRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each mistake gets a clear error, and the message that was there before is there after. */
class MistakesIT {
  private static final Queue ORDERS = new PosternQueue("ORDERS");

  @TempDir private static Path folder;
  private static ServerProcess server;

  @BeforeAll
  static void start() {
    server = new ServerProcess("QM1", folder).start();
    try (JMSContext context = connect(server.url())) {
      context.createProducer().send(ORDERS, "a payment");
    }
  }

  @AfterEach
  void findThePayment() {
    try (JMSContext context =
        new PosternConnectionFactory(server.url()).createContext(JMSContext.SESSION_TRANSACTED)) {
      JMSConsumer consumer = context.createConsumer(ORDERS, "JMSPriority = 4");
      assertThat(consumer.receiveBody(String.class, 30_000)).isEqualTo("a payment");
      assertThat(consumer.receiveNoWait()).isNull();
      context.createProducer().send(ORDERS, "a payment");
      context.commit();
    }
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  private static JMSContext connect(String url) {
    return new PosternConnectionFactory(url).createContext();
  }

  private static String failureOfStart(Path data, int port) {
    try (Program start = Program.postern("start", "--data", data + "", "--port", port + "")) {
      assertThat(start.awaitExit()).isEqualTo(1);
      assertThat(start.output()).doesNotContain("\tat ");
      return start.output();
    }
  }

  @Test
  void aPortInUse() {
    assertThat(failureOfStart(folder.resolve("other"), server.port()))
        .contains(Integer.toString(server.port()), "in use");
  }

  @Test
  void aQueueManagerWithNoRoomForAConnectionIsNotCalledStopped() throws IOException {
    Path data = folder.resolve("crowded");
    List<JMSContext> crowd = new ArrayList<>();
    try (QueueManager manager =
        QueueManager.builder("QM2").data(data).heapBytes(16 << 20).listen(0).start()) {
      try {
        assertThatThrownBy(
                () -> {
                  while (crowd.size() < 1000) {
                    crowd.add(connect(manager.url()));
                  }
                })
            .hasMessageContaining("2025");

        try (Program mqsc = Program.postern("mqsc", "--data", data.toString())) {
          assertThat(mqsc.input("PING QMGR").awaitExit()).isNotZero();
          assertThat(mqsc.output()).contains("no room for more").doesNotContain("is running");
        }
      } finally {
        crowd.forEach(JMSContext::close);
      }
    }
  }

  @Test
  void aLockedFolder() {
    assertThat(failureOfStart(server.data(), 0)).contains("in use", server.data().toString());
    assertThatThrownBy(() -> connect("vm://QM1?data=" + server.data()))
        .hasMessageContainingAll("in use", server.data().toString());
    assertThat(server.data().resolve("admin.token")).content().contains(server.url());
  }

  @Test
  void aDamagedFolder() throws IOException {
    server.stop();
    Path segment;
    try (Stream<Path> files = Files.walk(server.data())) {
      segment = files.filter(file -> file.toString().endsWith(".cq4")).sorted().findFirst().get();
    }
    byte[] whole = Files.readAllBytes(segment);
    byte[] damaged = whole.clone();
    damaged[new String(whole, StandardCharsets.ISO_8859_1).indexOf("a payment")] ^= 1;
    Files.write(segment, damaged);

    assertThat(failureOfStart(server.data(), 0)).contains("damaged", segment.toString());
    assertThat(segment).hasBinaryContent(damaged);
    Files.write(segment, whole);
    server.start();
  }

  @ParameterizedTest
  @CsvSource({
    "127.0.0.1:1414, scheme://",
    "amqp://127.0.0.1, 'amqp'",
    "tcp://127.0.0.1:99999, between 1 and 65535",
    "tcp://127.0.0.1:port, host:port",
    "$URL?prefech=1, 'prefech'",
    "$URL?prefetch=many, whole number"
  })
  void aBadUrl(String url, String cause) {
    assertThatThrownBy(() -> connect(url.replace("$URL", server.url())))
        .hasMessageContaining(cause);
  }

  @Test
  void anInvalidSelector() {
    try (JMSContext context = connect(server.url())) {
      assertThatThrownBy(() -> context.createConsumer(ORDERS, "region = 'EU' AND AND"))
          .isInstanceOf(InvalidSelectorRuntimeException.class)
          .hasMessageContainingAll("2459", "AND");
      assertThat(context.createConsumer(ORDERS, "region = 'EU'").receiveNoWait()).isNull();
    }
  }

  @Test
  void garbageOnTheSocket() throws IOException {
    Random random = new Random(1);
    try (JMSContext bystander = connect(server.url() + "?reconnectMs=0")) {
      assertThat(answerTo("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8)))
          .contains("not Postern's protocol");
      for (int i = 0; i < 50; i++) {
        byte[] garbage = new byte[9 + random.nextInt(200)];
        random.nextBytes(garbage);
        if (i % 2 == 0) {
          // True lengths carry the rest past the framing, to the frames' own readers.
          ByteBuffer.wrap(garbage).putInt(garbage.length - 8).putInt(0).put((byte) (i + 1));
        }
        assertThat(answerTo(garbage)).as("the refusal of garbage %d", i).isNotEmpty();
      }
      assertThat(bystander.createConsumer(ORDERS, "FALSE").receiveNoWait()).isNull();
    }
    server.program().awaitOutput("not Postern's protocol");
  }

  /** All that the server says before it hangs up. */
  private static String answerTo(byte[] garbage) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
      socket.setSoTimeout(60_000);
      socket.getOutputStream().write(garbage);
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }
}
