package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.postern.jms.PosternConnectionFactory;
import io.postern.server.testing.Program;
import io.postern.server.testing.ServerProcess;
import io.postern.transport.codec.FrameCodec;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.Frame;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A server process with more to hold than its heap could. Each size prints its time and memory. */
@Tag("long")
class OverloadIT {
  private static final int PATIENCE_MS = 120_000;
  private static final int BATCH = 2000;

  @TempDir Path folder;
  private ServerProcess server;

  private void start(int heapMegabytes) {
    server =
        new ServerProcess("QM1", folder)
            .heapMegabytes(heapMegabytes)
            .jvmOptions("-XX:TieredStopAtLevel=4", "-XX:-UseSerialGC", "-XX:+UseG1GC")
            .start();
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private JMSContext context(int mode) {
    return new PosternConnectionFactory(server.url() + "?reconnectMs=0").createContext(mode);
  }

  @ParameterizedTest
  @CsvSource({"PERSISTENT", "NON_PERSISTENT"})
  void aBacklogOfTwiceTheHeapDrainsInOrder(String mode) {
    start(48);
    int deliveryMode =
        mode.equals("PERSISTENT") ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
    fill(100_000, 1024, deliveryMode);
    drain(100_000, 1024);
  }

  @Test
  void anIdIsFoundInAQueueWhoseIndexWouldNotFitTheHeap() {
    start(64);
    try (JMSContext jms = context(JMSContext.SESSION_TRANSACTED)) {
      Queue queue = jms.createQueue("REPLIES");
      for (int n = 1; n <= 400_000; n++) {
        jms.createProducer().setJMSCorrelationID("pair " + n / 2).send(queue, "reply " + n);
        if (n % BATCH == 0) {
          jms.commit();
        }
      }
      JMSConsumer consumer = jms.createConsumer(queue, "JMSCorrelationID = 'pair 200000'");
      assertThat(consumer.receiveBody(String.class, PATIENCE_MS)).isEqualTo("reply 400000");
      jms.createProducer().send(queue, "there is still room");
      jms.commit();
    }
  }

  @ParameterizedTest
  @CsvSource({"256,200000,1024", "256,2000000,1024", "2048,2000000,16", "2048,20000000,16"})
  void aDeepQueueIsRestartedOverAndDrainedInOrder(int heap, int messages, int bytes)
      throws IOException {
    start(heap);
    long fillMs = timeMs(() -> fill(messages, bytes, DeliveryMode.PERSISTENT));
    server.kill();
    long restartMs = timeMs(server::start);

    long heapMb = liveHeapMb();
    long drainMs = timeMs(() -> drain(messages, bytes));
    System.out.printf(
        "%,d messages of %d bytes: queued in %d ms, restart %d ms, heap %d MB, drained in %d ms%n",
        messages, bytes, fillMs, restartMs, heapMb, drainMs);
  }

  @ParameterizedTest
  @ValueSource(ints = {1000, 10_000})
  void manyQueuesKeepTheirMessages(int queues) throws IOException {
    start(1024);
    long fillMs =
        timeMs(
            () -> {
              try (JMSContext jms = context(JMSContext.AUTO_ACKNOWLEDGE)) {
                for (int n = 0; n < queues; n++) {
                  jms.createProducer().send(jms.createQueue("Q" + n), "for " + n);
                }
              }
            });
    server.kill();
    long restartMs = timeMs(server::start);
    System.out.printf(
        "%,d queues: made in %d ms, restart %d ms, heap %d MB%n",
        queues, fillMs, restartMs, liveHeapMb());
    try (JMSContext jms = context(JMSContext.DUPS_OK_ACKNOWLEDGE)) {
      for (int n = 0; n < queues; n++) {
        try (JMSConsumer consumer = jms.createConsumer(jms.createQueue("Q" + n))) {
          assertThat(consumer.receiveBodyNoWait(String.class)).isEqualTo("for " + n);
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {200, 2000})
  void manyConnectionsEachGetAPublication(int count) throws JMSException, IOException {
    start(1024);
    PosternConnectionFactory factory = new PosternConnectionFactory(server.url());
    List<Connection> connections = new ArrayList<>();
    List<MessageConsumer> consumers = new ArrayList<>();
    long fromNs = System.nanoTime();
    try (JMSContext jms = context(JMSContext.AUTO_ACKNOWLEDGE)) {
      Topic topic = jms.createTopic("all");
      for (int n = 0; n < count; n++) {
        Connection connection = factory.createConnection();
        connections.add(connection);
        connection.start();
        consumers.add(connection.createSession(Session.AUTO_ACKNOWLEDGE).createConsumer(topic));
      }
      long openMs = (System.nanoTime() - fromNs) / 1_000_000;
      jms.createProducer().send(topic, "hello");
      for (MessageConsumer consumer : consumers) {
        assertThat(consumer.receive(PATIENCE_MS).getBody(String.class)).isEqualTo("hello");
      }
      System.out.printf(
          "%,d connections: opened in %d ms, heap %d MB%n", count, openMs, liveHeapMb());
    } finally {
      for (Connection connection : connections) {
        connection.close();
      }
    }
  }

  @Test
  void aLongMessageSurvivesAKillAndARollback() {
    start(256);
    byte[] body = random(10 << 20);
    try (JMSContext jms = context(JMSContext.SESSION_TRANSACTED)) {
      jms.createProducer().send(jms.createQueue("LONG"), new byte[body.length]);
      jms.rollback();
      jms.createProducer()
          .send(jms.createQueue("LONG"), body)
          .send(jms.createQueue("LONG"), "next");
      jms.commit();
    }
    server.restart();
    try (JMSContext jms = context(JMSContext.AUTO_ACKNOWLEDGE)) {
      JMSConsumer consumer = jms.createConsumer(jms.createQueue("LONG"));
      assertThat(Arrays.equals(consumer.receiveBody(byte[].class, PATIENCE_MS), body)).isTrue();
      assertThat(consumer.receiveBody(String.class, PATIENCE_MS)).isEqualTo("next");
    }
  }

  @Test
  void aLongMessageThatStallsMakesWayForAnother() throws IOException {
    start(64);
    try (Socket stalled = new Socket(InetAddress.getLoopbackAddress(), server.port());
        JMSContext jms = context(JMSContext.AUTO_ACKNOWLEDGE)) {
      beginFrame(stalled, new Hello(1, UUID.randomUUID(), "", "", "", "test", 600_000, 0), 0);
      assertThat(stalled.getInputStream().read()).as("the start of its welcome").isZero();
      // All the room for arrivals. Writing more than sockets hold shows that it has been given.
      beginFrame(stalled, new Frame.Heartbeat(), 12 << 20);
      stalled.getOutputStream().write(new byte[11 << 20]);

      jms.createProducer().send(jms.createQueue("LONG"), new byte[3 << 20]);

      server.program().awaitOutput("while others waited for its memory");
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void connectionsLeaveTheJournalItsFileDescriptors() throws JMSException {
    start(256);
    String pid = Long.toString(server.program().handle().pid());
    new Program(new ProcessBuilder("prlimit", "--pid", pid, "--nofile=256:256")).awaitSuccess();
    PosternConnectionFactory factory = new PosternConnectionFactory(server.url());
    List<Connection> idle = new ArrayList<>();
    try (JMSContext jms = context(JMSContext.AUTO_ACKNOWLEDGE)) {
      Queue queue = jms.createQueue("Q");
      jms.createProducer().send(queue, "first");
      assertThatThrownBy(
              () -> {
                while (idle.size() < 256) {
                  idle.add(factory.createConnection());
                }
              })
          .hasMessageContainingAll("ulimit -n", "2025");

      // Enough for new segments.
      for (int n = 0; n < 100; n++) {
        jms.createProducer().send(queue, new byte[200_000]);
      }
    } finally {
      for (Connection connection : idle) {
        connection.close();
      }
    }
  }

  @Test
  void aFullHeapIsClearedAndStartsAgain() {
    start(48);
    sendUntilRefused(0);

    server.administer("CLEAR QLOCAL(DEEP)");
    server.restart();

    assertThat(server.administer("DISPLAY QSTATUS(DEEP)")).contains("CURDEPTH(0)");
    await()
        .atMost(Duration.ofMillis(PATIENCE_MS))
        .ignoreExceptions()
        .untilAsserted(() -> fill(1, 1, DeliveryMode.PERSISTENT));
  }

  private static void beginFrame(Socket socket, Frame frame, int messageBytes) throws IOException {
    ByteBuf fields = Unpooled.buffer();
    FrameCodec.write(fields, frame);
    ByteBuf start = Unpooled.buffer().writeInt(fields.readableBytes()).writeInt(messageBytes);
    socket.getOutputStream().write(ByteBufUtil.getBytes(start.writeBytes(fields)));
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 100})
  void requestsAreAnsweredWhileALongMessagePasses(int megabytes) throws IOException {
    start(1024);
    Path file = Files.write(folder.resolve("long"), random(megabytes << 20));
    try (JMSContext client = context(JMSContext.AUTO_ACKNOWLEDGE);
        JMSContext service = context(JMSContext.AUTO_ACKNOWLEDGE)) {
      Queue requests = client.createQueue("REQUESTS");
      Queue replies = client.createQueue("REPLIES");
      service
          .createConsumer(requests)
          .setMessageListener(request -> service.createProducer().send(replies, "reply"));
      JMSConsumer consumer = client.createConsumer(replies);
      Runnable roundTrip =
          () -> {
            client.createProducer().send(requests, "request");
            assertThat(consumer.receive(PATIENCE_MS)).isNotNull();
          };
      for (int n = 0; n < 5000; n++) {
        roundTrip.run();
      }
      CompletableFuture<String> passed = CompletableFuture.supplyAsync(() -> putAndGet(file));
      List<Long> timesUs = new ArrayList<>();
      while (!passed.isDone()) {
        long fromNs = System.nanoTime();
        roundTrip.run();
        timesUs.add((System.nanoTime() - fromNs) / 1000);
      }
      assertThat(Files.mismatch(file, Path.of(passed.join()))).isEqualTo(-1);
      timesUs.sort(null);
      System.out.printf(
          "Beside %d MB, %,d persistent round trips: p50 %d us, p99 %d us, max %d us%n",
          megabytes,
          timesUs.size(),
          timesUs.get(timesUs.size() / 2),
          timesUs.get(timesUs.size() * 99 / 100),
          timesUs.get(timesUs.size() - 1));
    }
  }

  /** In other processes, so that this one's collector is no part of the latency. */
  private String putAndGet(Path file) {
    Path copy = folder.resolve("copy");
    List<String> postern = List.of("-Xmx600m", "-jar", Program.jar().toString());
    run(postern, null, "put", "LONG", "--file=" + file, "--data=" + server.data());
    run(postern, copy, "get", "LONG", "--raw", "--data=" + server.data());
    return copy.toString();
  }

  private static void run(List<String> start, Path output, String... arguments) {
    List<String> all = new ArrayList<>(start);
    all.addAll(List.of(arguments));
    ProcessBuilder builder = Program.java(all).redirectErrorStream(false);
    builder.redirectError(Redirect.INHERIT);
    builder.redirectOutput(output == null ? Redirect.DISCARD : Redirect.to(output.toFile()));
    try {
      assertThat(builder.start().onExit().join().exitValue()).isZero();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void aSubscriberThatNeverReadsIsGivenUpAndNobodyElseNotices() {
    start(48);
    int messages = 450_000;
    try (JMSContext slow = context(JMSContext.AUTO_ACKNOWLEDGE);
        JMSContext quick = context(JMSContext.DUPS_OK_ACKNOWLEDGE)) {
      Topic topic = quick.createTopic("prices");
      JMSConsumer asleep = slow.createConsumer(topic);
      JMSConsumer awake = quick.createConsumer(topic);
      JMSProducer producer = quick.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      for (int from = 0; from < messages; from += BATCH) {
        for (int n = from; n < from + BATCH; n++) {
          producer.send(topic, Integer.toString(n));
        }
        for (int n = from; n < from + BATCH; n++) {
          assertThat(awake.receiveBody(String.class, PATIENCE_MS)).isEqualTo(Integer.toString(n));
        }
      }
      assertThatThrownBy(asleep::receiveNoWait).hasMessageContaining("messages behind");
    }
  }

  @Test
  void aHeapThatCanIndexNoMoreRefusesSendsAndDrains() {
    start(48);
    int confirmed = sendUntilRefused(0);

    server.restart();

    drain(confirmed, 1);
    fill(1, 1, DeliveryMode.PERSISTENT);
  }

  @Test
  void delayedMessagesMeetTheSameLimit() {
    start(48);
    int confirmed = sendUntilRefused(3_600_000);

    server.restart();

    assertThat(server.administer("DISPLAY QSTATUS(DEEP)")).contains("CURDEPTH(" + confirmed + ")");
  }

  @Test
  void rollingBackAFullHeapDoesNotOverfillIt() {
    start(48);
    int confirmed = sendUntilRefused(0);
    server.administer("ALTER QLOCAL(DEEP) RDLVDLY(3600000) RDLVSEQ(RELAXED)");

    try (JMSContext jms = context(JMSContext.SESSION_TRANSACTED)) {
      JMSConsumer consumer = jms.createConsumer(jms.createQueue("DEEP"));
      for (int n = 1; n <= confirmed; n++) {
        assertThat(consumer.receive(PATIENCE_MS)).isNotNull();
        if (n % BATCH == 0) {
          jms.rollback();
        }
      }
    }

    assertThat(server.administer("DISPLAY QSTATUS(DEEP)")).contains("CURDEPTH(" + confirmed + ")");
  }

  /** Returns how many messages were confirmed. */
  private int sendUntilRefused(long delayMs) {
    int[] confirmed = {0};
    assertThatThrownBy(
            () -> {
              try (JMSContext jms = context(JMSContext.SESSION_TRANSACTED)) {
                JMSProducer producer = jms.createProducer().setDeliveryDelay(delayMs);
                for (; confirmed[0] < 10_000_000; confirmed[0] += BATCH) {
                  send(jms, producer, confirmed[0], confirmed[0] + BATCH, 1);
                }
              }
            })
        .hasMessageContaining("can index no more");
    return confirmed[0];
  }

  private void fill(int messages, int bytes, int deliveryMode) {
    try (JMSContext jms = context(JMSContext.SESSION_TRANSACTED)) {
      JMSProducer producer = jms.createProducer().setDeliveryMode(deliveryMode);
      for (int from = 0; from < messages; from += BATCH) {
        send(jms, producer, from, Math.min(messages, from + BATCH), bytes);
      }
    }
  }

  private static void send(JMSContext jms, JMSProducer producer, int from, int to, int bytes) {
    Queue queue = jms.createQueue("DEEP");
    byte[] body = new byte[bytes];
    for (int n = from; n < to; n++) {
      producer.setProperty("n", n).send(queue, body);
    }
    jms.commit();
  }

  private void drain(int messages, int bytes) {
    try (JMSContext jms = context(JMSContext.DUPS_OK_ACKNOWLEDGE)) {
      JMSConsumer consumer = jms.createConsumer(jms.createQueue("DEEP"));
      for (int n = 0; n < messages; n++) {
        BytesMessage message = (BytesMessage) consumer.receive(PATIENCE_MS);
        if (message.getIntProperty("n") != n || message.getBodyLength() != bytes) {
          throw new AssertionError("Expected message " + n + ", and got " + message);
        }
      }
      assertThat(consumer.receiveNoWait()).isNull();
    } catch (JMSException e) {
      throw new AssertionError(e);
    }
  }

  private static byte[] random(int length) {
    byte[] bytes = new byte[length];
    new Random(1).nextBytes(bytes);
    return bytes;
  }

  private static long timeMs(Runnable work) {
    long fromNs = System.nanoTime();
    work.run();
    return (System.nanoTime() - fromNs) / 1_000_000;
  }

  /** A class histogram collects first, and ends with the total of what is live. */
  private long liveHeapMb() {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    String pid = Long.toString(server.program().handle().pid());
    String histogram =
        new Program(new ProcessBuilder(jcmd, pid, "GC.class_histogram")).awaitSuccess();
    Matcher total = Pattern.compile("Total +\\d+ +(\\d+)").matcher(histogram);
    assertThat(total.find()).as(histogram).isTrue();
    return Long.parseLong(total.group(1)) >> 20;
  }
}
