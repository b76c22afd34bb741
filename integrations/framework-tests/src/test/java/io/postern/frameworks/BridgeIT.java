package io.postern.frameworks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.postern.jms.PosternConnectionFactory;
import io.postern.server.testing.Program;
import io.postern.server.testing.ServerProcess;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code postern bridge} as a process, between a Postern process and Artemis. */
class BridgeIT {
  private static final String ID = "PosternBridgeMessageID";
  private static final int BATCH = 10;

  @TempDir static Path folder;
  @AutoClose private static ServerProcess server;
  @AutoClose private static Artemis artemis;
  private static ConnectionFactory postern;

  @BeforeAll
  static void start() throws Exception {
    server = new ServerProcess("QM1", folder);
    server.mqsc(
        """
        ALTER QMGR AUTODEFQ(ENABLED)
        DEFINE QLOCAL(DOWN) RDLVSEQ(STRICT) REPLACE
        DEFINE QLOCAL(NARROW) MAXDEPTH(3) REPLACE
        DEFINE QLOCAL(HUGE.BAD) REPLACE
        DEFINE QLOCAL(HUGE) BOTHRESH(1) BOQNAME(HUGE.BAD) REPLACE
        DEFINE QLOCAL(SHORT) MAXMSGL(2000) REPLACE
        """);
    server.launch();
    artemis = new Artemis(folder.resolve("artemis")).start();
    postern = new PosternConnectionFactory(server.awaitReady().url());
    Files.writeString(
        folder.resolve("jndi.properties"),
        "\uFEFFjava.naming.factory.initial="
            + "org.apache.activemq.artemis.jndi.ActiveMQInitialContextFactory\r\n"
            + "connectionFactory.ConnectionFactory="
            + artemis.url());
  }

  @Test
  void carriesEveryKindOfMessageBothWays() throws Exception {
    assertCarriesEverything("NEW", "");
  }

  @Test
  @Tag("long")
  void doesSoForAJavaxProviderToo() throws Exception {
    assertCarriesEverything("OLD", "target/javax-client/*" + File.pathSeparator);
  }

  private static void assertCarriesEverything(String name, String firstJars) throws Exception {
    try (Program bridge =
            bridge(
                firstJars,
                "--in",
                "dynamicQueues/" + name + ".IN=" + name + ".IN",
                "--out",
                name + ".OUT=dynamicQueues/" + name + ".OUT",
                "--allow-classes",
                "java.util.ArrayList,java.lang.*");
        JMSContext here = postern.createContext();
        JMSContext there = artemis.factory().createContext()) {
      bridge.awaitOutput("is moving messages");
      assertCarried(there, here, name + ".IN");
      assertCarried(here, there, name + ".OUT");
      bridge.stop();
      assertThat(bridge.output()).doesNotContain("WARN JmsBridgeRoute");
    }
    assertThat(Texts.on(postern, name + ".OUT")).isEmpty();
    assertThat(Texts.on(artemis.factory(), name + ".IN")).isEmpty();
  }

  private static void assertCarried(JMSContext from, JMSContext to, String queue) throws Exception {
    Map<String, Object> properties =
        Map.of("s", "Zoë", "i", 1, "l", 2L, "b", true, "d", 0.5, "y", (byte) 3, "JMSXGroupID", "g");
    TextMessage text = from.createTextMessage("naïve ☃");
    for (Map.Entry<String, Object> property : properties.entrySet()) {
      text.setObjectProperty(property.getKey(), property.getValue());
    }
    text.setJMSCorrelationID("order-7");
    text.setJMSType("order");
    text.setJMSReplyTo(from.createQueue("REPLIES"));
    StreamMessage stream = from.createStreamMessage();
    stream.writeInt(7);
    stream.writeBytes(new byte[] {8});
    byte[] large = "large".repeat(100_000).getBytes(UTF_8);
    Queue source = from.createQueue(queue);
    from.createProducer().setPriority(8).setTimeToLive(3_600_000).send(source, text);
    JMSProducer producer = from.createProducer().send(source, large);
    producer.send(source, Map.<String, Object>of("k", 5L)).send(source, stream);
    producer.send(source, new ArrayList<>(List.of("object")));
    producer
        .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
        .setJMSReplyTo(from.createTemporaryQueue());
    producer.send(source, from.createMessage());

    JMSConsumer consumer = to.createConsumer(to.createQueue(queue));
    Message copy = consumer.receive(60_000);
    assertThat(Texts.of(copy)).isEqualTo("naïve ☃");
    for (String name : properties.keySet()) {
      assertThat(copy.getObjectProperty(name)).isEqualTo(properties.get(name));
    }
    assertThat(copy.getStringProperty(ID)).isEqualTo(text.getJMSMessageID());
    assertThat(copy.getLongProperty("PosternBridgeTimestamp")).isEqualTo(text.getJMSTimestamp());
    assertThat(copy.getJMSCorrelationID()).isEqualTo("order-7");
    assertThat(copy.getJMSType()).isEqualTo("order");
    assertThat(copy.getJMSPriority()).isEqualTo(8);
    assertThat(copy.getJMSDeliveryMode()).isEqualTo(DeliveryMode.PERSISTENT);
    assertThat(copy.getJMSExpiration() - text.getJMSExpiration()).isBetween(0L, 600_000L);
    assertThat(((Queue) copy.getJMSReplyTo()).getQueueName()).isEqualTo("REPLIES");
    assertThat(consumer.receive(60_000).getBody(byte[].class)).isEqualTo(large);
    assertThat(consumer.receive(60_000).getBody(Map.class)).isEqualTo(Map.of("k", 5L));
    StreamMessage streamed = (StreamMessage) consumer.receive(60_000);
    assertThat(streamed.readObject()).isEqualTo(7);
    assertThat(streamed.readObject()).isEqualTo(new byte[] {8});
    assertThat(((ObjectMessage) consumer.receive(60_000)).getObject()).isEqualTo(List.of("object"));
    Message plain = consumer.receive(60_000);
    assertThat(plain.getJMSDeliveryMode()).isEqualTo(DeliveryMode.NON_PERSISTENT);
    assertThat(plain.getJMSReplyTo()).isNull();
    assertThat(plain.getStringProperty("PosternBridgeReplyTo")).isNotEmpty();
  }

  @Test
  void noMessageHoldsUpThoseBehindIt() throws Exception {
    String tooLong = "x".repeat(5000);
    try (JMSContext there = artemis.factory().createContext();
        Program bridge = bridge("", "--in", "dynamicQueues/SHORT=SHORT");
        JMSContext here = postern.createContext()) {
      Queue source = there.createQueue("SHORT");
      there
          .createProducer()
          .setProperty("JMS_IBM_Report_COA", 256)
          .setJMSReplyTo(there.createTemporaryQueue())
          .send(source, "report");
      there.createProducer().send(source, tooLong).send(source, "last");

      JMSConsumer target = here.createConsumer(here.createQueue("SHORT"));
      assertThat(target.receiveBody(String.class, 60_000)).as(bridge.output()).isEqualTo("report");
      assertThat(target.receiveBody(String.class, 60_000)).as(bridge.output()).isEqualTo("last");
      Message letter =
          here.createConsumer(here.createQueue("SYSTEM.DEAD.LETTER.QUEUE")).receive(60_000);
      assertThat(Texts.of(letter)).isEqualTo(tooLong);
      assertThat(letter.getIntProperty("JMS_Postern_DeadReason")).isEqualTo(2030);
      assertThat(letter.getStringProperty("JMS_Postern_DeadDestination")).isEqualTo("SHORT");
      await().atMost(Duration.ofMinutes(1)).until(() -> artemis.depth("SHORT") == 0);
    }
  }

  @Test
  void aMessageTooLongForTheBridgesHeapIsBackedOutAlone() throws Exception {
    try (JMSContext here = postern.createContext();
        JMSContext there = artemis.factory().createContext()) {
      Queue source = here.createQueue("HUGE");
      here.createProducer()
          .send(source, "first")
          .send(source, new byte[32 << 20])
          .send(source, "last");
      JMSConsumer target = there.createConsumer(there.createQueue("HUGE"));
      try (Program bridge = bridgeInHeap("32m", "", "--out", "HUGE=dynamicQueues/HUGE")) {
        assertThat(target.receiveBody(String.class, 60_000)).as(bridge.output()).isEqualTo("first");
        assertThat(target.receiveBody(String.class, 60_000)).as(bridge.output()).isEqualTo("last");
      }
      JMSConsumer setAside = here.createConsumer(here.createQueue("HUGE.BAD"));
      assertThat(setAside.receiveBody(byte[].class, 60_000).length).isEqualTo(32 << 20);
    }
  }

  /** Says so if it is ever deserialised. */
  static final class Telltale implements Serializable {
    private static final long serialVersionUID = 1;

    private void readObject(ObjectInputStream in) {
      System.out.println("A telltale was read");
    }
  }

  @Test
  void stopsAtAnObjectMessageAndLeavesItWhereItIs() throws Exception {
    assertStopsAtObject("UNASKED", "is an ObjectMessage");
  }

  @Test
  @Tag("long")
  void readsNoClassThatIsNotNamed() throws Exception {
    assertStopsAtObject(
        "UNNAMED", "Telltale at depth 1 is outside", "--allow-classes", "java.lang.*");
  }

  private static void assertStopsAtObject(String queue, String reason, String... options)
      throws Exception {
    try (JMSContext there = artemis.factory().createContext()) {
      Queue source = there.createQueue(queue);
      there.createProducer().send(source, "one").send(source, "two").send(source, new Telltale());
      there.createProducer().send(source, "three");
    }
    List<String> arguments = new ArrayList<>(List.of(options));
    arguments.addAll(List.of("--in", "dynamicQueues/" + queue + "=" + queue));
    try (Program bridge = bridge("", arguments.toArray(String[]::new))) {
      assertThat(bridge.awaitExit()).isOne();
      assertThat(bridge.output()).contains(reason, "--allow-classes").doesNotContain("was read");
    }
    assertThat(Texts.on(postern, queue)).containsExactly("one", "two");
    await().atMost(Duration.ofMinutes(1)).until(() -> artemis.depth(queue) == 2);
  }

  @Test
  @Tag("long")
  void namesAMistakeAtOnce() throws IOException {
    Map<List<String>, String> mistakes =
        Map.of(
            List.of("--in", "ORDERS"), "FROM=TO",
            List.of("--in", "nowhere=Q"), "cannot open nowhere",
            List.of("--in", "dynamicTopics/t=Q"), "Move from a queue",
            List.of("--in", "ConnectionFactory=Q"), "not a Destination");
    mistakes.forEach(
        (arguments, advice) -> {
          try (Program bridge = bridge("", arguments.toArray(String[]::new))) {
            assertThat(bridge.awaitExit()).isOne();
            assertThat(bridge.output()).contains(advice);
          }
        });
  }

  @Test
  @Tag("long")
  void waitsForATargetThatCannotHoldABatch() throws Exception {
    List<String> sent = IntStream.range(0, BATCH).mapToObj(Integer::toString).toList();
    fill(artemis.factory(), "NARROW", sent);
    try (Program bridge = bridge("", "--in", "dynamicQueues/NARROW=NARROW");
        JMSContext here = postern.createContext()) {
      bridge.awaitOutput("tries again in 400 ms").awaitOutput("2053");
      JMSConsumer consumer = here.createConsumer(here.createQueue("NARROW"));
      sent.forEach(text -> assertThat(consumer.receiveBody(String.class, 60_000)).isEqualTo(text));
      bridge.stop();
    }
    assertThat(Texts.on(postern, "NARROW")).isEmpty();
    await().atMost(Duration.ofMinutes(1)).until(() -> artemis.depth("NARROW") == 0);
  }

  @Test
  @Tag("long")
  void aDuplicateIdThatArtemisHasSeenDoesNotStopARoute() throws Exception {
    try (JMSContext here = postern.createContext();
        JMSContext there = artemis.factory().createContext()) {
      for (JMSContext jms : List.of(there, here)) {
        jms.createProducer().setProperty("_AMQ_DUPL_ID", "k").send(jms.createQueue("SEEN"), "k");
      }
    }
    try (Program bridge = bridge("", "--out", "SEEN=dynamicQueues/SEEN")) {
      await().atMost(Duration.ofMinutes(1)).until(() -> artemis.depth("SEEN") == 2);
      bridge.stop();
    }
  }

  /** Every outage begins while both routes have a backlog, so it strikes a batch in hand. */
  @Test
  @Tag("long")
  void losesNothingAndKeepsOrderWhateverFails() throws Exception {
    int count = 1500;
    List<String> sent = IntStream.range(0, count).mapToObj(Integer::toString).toList();
    fill(artemis.factory(), "UP", sent);
    fill(postern, "DOWN", sent);
    String[] routes = {"--in", "dynamicQueues/UP=UP", "--out", "DOWN=dynamicQueues/DOWN"};
    try (Program bridge = bridge("", routes).awaitOutput("is moving messages")) {
      awaitProgress(count);
      server.restart();
      awaitProgress(count);
      artemis.stop();
      bridge.awaitOutput("failed at dynamicQueues/UP").awaitOutput("failed at dynamicQueues/DOWN");
      artemis.start();
      awaitProgress(count);
    }
    try (Program bridge = bridge("", routes).awaitOutput("is moving messages")) {
      await()
          .atMost(Duration.ofMinutes(2))
          .until(
              () ->
                  artemis.depth("UP") == 0
                      && artemis.depth("DOWN") >= count
                      && Texts.on(artemis.factory(), "DOWN").containsAll(sent));
      bridge.stop();
    }
    assertThat(Texts.on(postern, "UP")).isEqualTo(sent);
    List<String> arrived = Texts.on(artemis.factory(), "DOWN");
    assertThat(arrived.stream().distinct().toList()).isEqualTo(sent);
    assertThat(arrived.size()).isLessThanOrEqualTo(count + 3 * BATCH);
  }

  private static void awaitProgress(int count) {
    long up = artemis.depth("UP");
    long down = artemis.depth("DOWN");
    await()
        .pollInterval(Duration.ofMillis(2))
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                (artemis.depth("UP") < up || up == 0)
                    && (artemis.depth("DOWN") > down || down >= count));
  }

  private static void fill(ConnectionFactory factory, String queue, List<String> texts) {
    try (JMSContext jms = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
      JMSProducer producer = jms.createProducer();
      Queue target = jms.createQueue(queue);
      texts.forEach(text -> producer.send(target, text));
      jms.commit();
    }
  }

  private static Program bridge(String firstJars, String... more) {
    return bridgeInHeap("256m", firstJars, more);
  }

  private static Program bridgeInHeap(String heap, String firstJars, String... more) {
    List<String> arguments = new ArrayList<>(List.of("-Xmx" + heap, "-jar", Program.jar() + ""));
    arguments.addAll(List.of("bridge", "--batch", BATCH + ""));
    arguments.addAll(List.of("--data", server.data().toString()));
    arguments.addAll(List.of("--jndi", folder.resolve("jndi.properties").toString()));
    String jars =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(jar -> Files.exists(Path.of(jar)))
            .filter(jar -> firstJars.isEmpty() || !jar.contains("artemis-jakarta"))
            .collect(Collectors.joining(File.pathSeparator));
    arguments.addAll(List.of("--class-path", firstJars + jars));
    arguments.addAll(List.of(more));
    return new Program(Program.java(arguments));
  }
}
