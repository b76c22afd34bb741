package io.postern.server;

import static io.postern.server.bridge.Requests.ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.postern.activation.Activator;
import io.postern.activation.TriggerMonitor;
import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.server.bridge.Requests;
import io.postern.server.testing.Program;
import io.postern.server.testing.ServerProcess;
import io.postern.transport.message.TriggerMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(OS.WINDOWS)
class TriggerMonitorIT {
  private static final Duration PATIENCE = Duration.ofSeconds(90);
  private static final String QUEUES =
      """
      DEFINE QLOCAL(WORK) TRIGGER PROCESS(WORKER) TRIGDATA('a; b') +
             INITQ(SYSTEM.DEFAULT.INITIATION.QUEUE) REPLACE
      DEFINE QLOCAL(REPLIES) REPLACE
      """;

  @TempDir Path folder;
  private final List<AutoCloseable> opened = new ArrayList<>();

  @AfterEach
  void closeAll() throws Exception {
    Collections.reverse(opened);
    for (AutoCloseable one : opened) {
      one.close();
    }
  }

  private <T extends AutoCloseable> T keep(T one) {
    opened.add(one);
    return one;
  }

  /** A queue manager in this JVM, where only the monitor has to be a process. */
  private QueueManager embedded(String name, String script) throws IOException {
    return keep(
        QueueManager.builder(name).data(folder.resolve(name)).listen(0).mqsc(script).start());
  }

  private Program monitor(Path data, String... options) {
    List<String> arguments = new ArrayList<>(List.of("trigger-monitor", "--data", data + ""));
    arguments.addAll(List.of(options));
    return keep(Program.postern(arguments.toArray(String[]::new))).awaitOutput("is ready");
  }

  private JMSContext connect(String url) {
    return keep(new PosternConnectionFactory(url).createContext());
  }

  private Path script(String name, String text) throws IOException {
    Path file = Files.writeString(folder.resolve(name), "#!/bin/sh\n" + text + "\n");
    assertThat(file.toFile().setExecutable(true)).isTrue();
    return file;
  }

  private static void send(JMSContext context, String queue, Message request) throws JMSException {
    request.setJMSReplyTo(context.createQueue("REPLIES"));
    context.createProducer().send(context.createQueue(queue), request);
  }

  private static Message take(JMSContext context, String queue) {
    try (var consumer = context.createConsumer(context.createQueue(queue))) {
      Message message = consumer.receive(PATIENCE.toMillis());
      assertThat(message).as("a message on " + queue).isNotNull();
      return message;
    }
  }

  private static void assertDepth(QueueManager manager, String queue, int depth) {
    assertThat(manager.mqsc("DISPLAY QLOCAL(" + queue + ") CURDEPTH"))
        .contains("CURDEPTH(" + depth + ")");
  }

  @Test
  void aProgramInheritsTheEnvironmentButNoCredentials() throws IOException {
    Path worker =
        script(
            "worker",
            "echo \"[$POSTERN_PASSWORD$POSTERN_KEY_STORE_PASSWORD$POSTERN_TRUST_STORE_PASSWORD$POSTERN_OPTS$REGION]\"");
    QueueManager manager =
        embedded("QM1", QUEUES + "DEFINE PROCESS(WORKER) APPLICID('" + worker + "')");
    String data = "--data=" + manager.dataFolder().path();
    ProcessBuilder command =
        Program.java(List.of("-jar", Program.jar().toString(), "trigger-monitor", data));
    command
        .environment()
        .putAll(Map.of("POSTERN_PASSWORD", "a", "POSTERN_KEY_STORE_PASSWORD", "b", "REGION", "eu"));
    command.environment().putAll(Map.of("POSTERN_TRUST_STORE_PASSWORD", "c", "POSTERN_OPTS", "d"));
    Program monitor = keep(new Program(command));

    JMSContext context = connect(manager.url());
    context.createProducer().send(context.createQueue("WORK"), "work");

    assertThat(monitor.awaitOutput("eu]").output()).contains("[eu]");
  }

  @Test
  void aProgramsUrlWorksWithoutTheTokenOnAPortThatTakesOnlyTls() throws Exception {
    Path keys = folder.resolve("keys");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    ProcessBuilder generate = new ProcessBuilder(keytool, "-keystore", keys.toString());
    generate
        .command()
        .addAll(
            List.of(
                "-genkeypair -keyalg EC -dname CN=qm -ext san=dns:localhost -storepass secret"
                    .split(" ")));
    keep(new Program(generate)).awaitSuccess();
    Path worker = script("worker", "echo \"[$POSTERN_URL]\"");
    QueueManager manager =
        keep(
            QueueManager.builder()
                .data(folder.resolve("QM1"))
                .listen(0)
                .keyStore(keys, "secret")
                .mqsc(
                    QUEUES
                        + "ALTER QLOCAL(WORK) TRIGTYPE(EVERY)\nDEFINE PROCESS(WORKER) APPLICID('"
                        + worker
                        + "')")
                .start());
    Program monitor = monitor(manager.dataFolder().path());
    String url = "tls://localhost:" + manager.port();

    JMSContext context = connect(url + "?trustStorePassword=secret&trustStore=" + keys);
    context.createProducer().send(context.createQueue("WORK"), "work");
    monitor.awaitOutput("[" + url + "]");

    manager.mqsc("ALTER QMGR PLAINTXT(YES)");
    context.createProducer().send(context.createQueue("WORK"), "work");
    monitor.awaitOutput("[tcp://127.0.0.1:" + manager.port() + "]");
  }

  @Test
  void firstStartsOneProgramForABurstAndAForgeryStartsNone() throws Exception {
    Path classes = Program.root().resolve("server/target/test-classes");
    List<String> java =
        Program.java(List.of("-cp", Program.jar() + ":" + classes, Drain.class.getName()))
            .command();
    Path worker = script("my worker", "exec '" + String.join("' '", java) + "' \"$@\"");
    String process =
        "DEFINE PROCESS(WORKER) APPLICID('%s') USERDATA('10000') ENVRDATA('-v $HOME &')";
    QueueManager manager = embedded("BURST", QUEUES + process.formatted(worker));
    Program monitor = monitor(manager.dataFolder().path());
    JMSContext context = connect(manager.url());

    JMSProducer forger = context.createProducer();
    new TriggerMessage("WORK", "WORKER", "", "DEF", worker.toString(), "", "")
        .properties("BURST")
        .forEach(forger::setProperty);
    forger.send(context.createQueue(TriggerMonitor.DEFAULT_QUEUE), "forged");
    assertThat(take(context, "SYSTEM.DEAD.LETTER.QUEUE").getBody(String.class)).isEqualTo("forged");
    JMSProducer producer = context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    IntStream.range(0, 10_000).forEach(i -> producer.send(context.createQueue("WORK"), "m" + i));

    monitor.awaitOutput("WORKER has ended");
    assertDepth(manager, "WORK", 0);
    assertThat(monitor.output())
        .contains("is forged")
        .containsOnlyOnce("Started WORKER")
        .contains("Took 10000 from WORK on BURST")
        .contains("MQTMC2 of 732: " + "TMC    2%-48s%-48sa; b".formatted("WORK", "WORKER"))
        .contains("Then [-v, $HOME]");
  }

  @Test
  void aMissingProgramOrClassIsLoggedAndItsMessageKept() throws Exception {
    QueueManager manager =
        embedded(
            "MISSING",
            QUEUES
                + """
                DEFINE PROCESS(WORKER) APPLICID('%s')
                DEFINE PROCESS(LISTENER) APPLTYPE(JAVA) APPLICID('com.example.Gone')
                DEFINE QLOCAL(OTHER) LIKE(WORK) PROCESS(LISTENER)
                """
                    .formatted(folder.resolve("gone")));
    Program monitor = monitor(manager.dataFolder().path(), "--plugins", folder.toString());
    JMSContext context = connect(manager.url());

    send(context, "WORK", context.createTextMessage("kept"));
    send(context, "OTHER", context.createTextMessage("kept"));

    monitor.awaitOutput("The APPLICID of process WORKER must be the path of an executable");
    monitor.awaitOutput("'com.example.Gone', the APPLICID of process LISTENER, is not on the plug");
    assertDepth(manager, "WORK", 1);
    assertDepth(manager, "OTHER", 1);

    manager.mqsc("ALTER PROCESS(WORKER) APPLICID('%s')".formatted(script("fails", "exit 3")));
    monitor.awaitOutput("ended with status 3");
    assertDepth(manager, "WORK", 1);
  }

  @Test
  void killingTheBridgeMidRequestGivesExactlyOneReply() throws Exception {
    Path began = folder.resolve("began");
    // The first run lasts as long as the bridge that started it.
    Path slow =
        script(
            "slow",
            "if mkdir '%s'; then while kill -0 $PPID; do sleep 1; done; fi 2>/dev/null; tr a-z A-Z"
                .formatted(began));
    String processes =
        "DEFINE PROCESS(WORKER) APPLTYPE(CICS)\nDEFINE PROCESS(BRIDGE.SLOW) APPLICID('%s')";
    QueueManager manager = embedded("KILLED", QUEUES + processes.formatted(slow));
    Program first = monitor(manager.dataFolder().path(), "--program-bridge");
    JMSContext context = connect(manager.url());
    send(context, "WORK", ASCII.message(context, "SLOW    tea"));
    await().atMost(PATIENCE).until(() -> Files.exists(began));

    first.kill();
    assertDepth(manager, "REPLIES", 0);
    Program second = monitor(manager.dataFolder().path(), "--program-bridge");

    assertThat(ASCII.text(take(context, "REPLIES"), 0)).isEqualTo("SLOW    TEA");
    second.stop();
    List.of("WORK", "REPLIES", "SYSTEM.DEAD.LETTER.QUEUE")
        .forEach(queue -> assertDepth(manager, queue, 0));
  }

  @Test
  void pluginsApplicationsAndMonitorsAllWorkAgainAfterARestart() throws Exception {
    Path plugins = Files.createDirectory(folder.resolve("plugins"));
    String entry = Echo.class.getName().replace('.', '/') + ".class";
    try (var jar = new JarOutputStream(Files.newOutputStream(plugins.resolve("echo.JAR")));
        InputStream bytes = getClass().getClassLoader().getResourceAsStream(entry)) {
      jar.putNextEntry(new JarEntry(entry));
      bytes.transferTo(jar);
    }
    String processes =
        """
        DEFINE PROCESS(WORKER) APPLTYPE(JAVA) APPLICID('%s') REPLACE
        DEFINE PROCESS(APP) REPLACE
        DEFINE PROCESS(SCRIPT) APPLICID('%s') REPLACE
        DEFINE QLOCAL(FOR.APP) LIKE(WORK) PROCESS(APP) REPLACE
        DEFINE QLOCAL(FOR.SCRIPT) LIKE(WORK) PROCESS(SCRIPT) REPLACE
        """
            .formatted(Echo.class.getName(), script("hello", "echo Hello from $POSTERN_QUEUE"));
    ServerProcess server = keep(new ServerProcess("QM1", folder));
    server.mqsc(QUEUES + processes).options("--plugins", plugins.toString()).start();
    Program monitor = monitor(server.data());
    PosternConnectionFactory factory = new PosternConnectionFactory(server.url());
    keep(new Activator(factory).register("APP", (session, trigger) -> new Echo(session)).start());
    JMSContext context = connect(server.url());

    for (String round : List.of("before", "after")) {
      if (round.equals("after")) {
        server.restart();
      }
      for (String queue : List.of("WORK", "FOR.APP")) {
        send(context, queue, context.createTextMessage(round + queue));
        assertThat(take(context, "REPLIES").getBody(String.class)).isEqualTo(round + queue);
      }
    }
    send(context, "FOR.SCRIPT", context.createTextMessage("go"));
    monitor.awaitOutput("Hello from FOR.SCRIPT");
  }

  @Test
  @Tag("long")
  void aCobolProgramAnswersARequestFromAnotherQueueManager() throws Exception {
    Path source = Path.of(getClass().getResource("interest.cob").toURI());
    Path interest = folder.resolve("interest");
    keep(new Program(new ProcessBuilder("cobc", "-x", "-o", interest + "", source + "")))
        .awaitSuccess();
    ServerProcess host = keep(new ServerProcess("HOST", folder));
    String links =
        """
        DEFINE QLOCAL(%2$s) USAGE(XMITQ)
        DEFINE CHANNEL(%1$s.%2$s) CHLTYPE(SDR) CONNAME('127.0.0.1(%3$d)') XMITQ(%2$s)
        DEFINE CHANNEL(%2$s.%1$s) CHLTYPE(RCVR)
        """;
    QueueManager branch =
        embedded(
            "BRANCH", "DEFINE QLOCAL(REPLIES)\n" + links.formatted("BRANCH", "HOST", host.port()));
    String processes =
        "DEFINE PROCESS(WORKER) APPLTYPE(CICS)\nDEFINE PROCESS(BRIDGE.INTEREST) APPLICID('%s')";
    host.mqsc(
            QUEUES
                + links.formatted("HOST", "BRANCH", branch.port())
                + processes.formatted(interest))
        .options("--program-bridge")
        .start();
    JMSContext context = connect(branch.url());

    String data = "INTEREST" + "000125000" + "0450" + "000000000";
    Message request = ASCII.message(context, ASCII.withHeader(Requests.ONLY, data));
    send(context, "queue://HOST/WORK", request);

    Message reply = take(context, "REPLIES");
    assertThat(ASCII.text(reply, 180)).isEqualTo("INTEREST" + "000125000" + "0450" + "000005625");
    assertThat(reply.getJMSCorrelationID()).isEqualTo(request.getJMSMessageID());
  }

  /** A triggered program, which takes as many messages as its USERDATA says. */
  public static final class Drain {
    public static void main(String[] arguments) {
      Map<String, String> given = System.getenv();
      int taken = 0;
      try (JMSContext context =
          new PosternConnectionFactory(given.get("POSTERN_URL")).createContext()) {
        var consumer = context.createConsumer(context.createQueue(given.get("POSTERN_QUEUE")));
        while (taken < Integer.parseInt(given.get("POSTERN_USERDATA"))
            && consumer.receive(60_000) != null) {
          taken++;
        }
      }
      System.out.printf(
          "Took %d from %s on %s%nMQTMC2 of %d: %s%nThen %s%n",
          taken,
          given.get("POSTERN_QUEUE"),
          given.get("POSTERN_QMGR"),
          arguments[0].length(),
          arguments[0],
          List.of(arguments).subList(1, arguments.length));
    }
  }

  /** A plug-in listener. */
  public record Echo(Session session) implements MessageListener {
    @Override
    public void onMessage(Message message) {
      try (MessageProducer producer = session.createProducer(message.getJMSReplyTo())) {
        producer.send(session.createTextMessage(message.getBody(String.class)));
      } catch (JMSException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
