package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.server.testing.Program;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The operator's commands, as processes, against a queue manager in this JVM. */
class OperatorCommandsIT {
  @TempDir Path folder;
  private QueueManager manager;

  @BeforeEach
  void start() throws IOException {
    manager =
        QueueManager.builder("QM1")
            .data(folder)
            .mqsc(
                """
                DEFINE QLOCAL(IN) BOTHRESH(1)
                DEFINE QLOCAL(GONE) BOTHRESH(1)
                DEFINE QLOCAL(OUT)
                DEFINE QLOCAL(SMALL) MAXDEPTH(1)
                """)
            .listen(0)
            .start();
  }

  @AfterEach
  void stop() {
    manager.close();
  }

  private Program postern(String... arguments) {
    List<String> all = new ArrayList<>(List.of(arguments));
    all.add("--data=" + folder);
    return Program.postern(all.toArray(String[]::new));
  }

  private JMSContext context(int mode) {
    return new PosternConnectionFactory(manager.url()).createContext(mode);
  }

  private static JsonObject json(String line) {
    return JsonParser.parseString(line).getAsJsonObject();
  }

  @Test
  void linesThatArePutAreMovedAndGotInOrder() {
    List<String> lines = IntStream.range(0, 1500).mapToObj(n -> "Zahlung \u00e9 " + n).toList();
    String saved = "\ufeff" + lines.stream().collect(Collectors.joining("\r\n\r\n"));

    assertThat(postern("put", "IN").input(saved).awaitSuccess()).contains("Put 1,500");
    assertThat(postern("purge", "IN", "--selector=").awaitExit()).isOne();
    assertThat(postern("move", "IN", "OUT", "-n", "1400").awaitSuccess()).contains("Moved 1,400");

    assertThat(postern("get", "OUT").awaitSuccess().lines()).isEqualTo(lines.subList(0, 1400));
    assertThat(manager.mqsc("DISPLAY QSTATUS(IN)")).contains("CURDEPTH(100)");
    assertThat(manager.mqsc("DISPLAY QSTATUS(OUT)")).contains("CURDEPTH(0)");
  }

  @Test
  void browsingLeavesMessagesAndShowsControlCharactersAsBlanks() throws IOException {
    Path file = Files.write(folder.resolve("bytes"), new byte[] {1, 2, 3});
    postern("put", "OUT", "red\033[31m", "--file=" + file, "-p", "region=EU").awaitSuccess();

    assertThat(postern("browse", "OUT").awaitSuccess()).contains("red [31m", "(BYTES)", "2 shown");
    List<String> shown =
        postern("browse", "OUT", "--json", "-s", "region = 'EU'").awaitSuccess().lines().toList();

    assertThat(json(shown.get(0)).get("body").getAsString()).isEqualTo("red\033[31m");
    assertThat(json(shown.get(1)).get("bodyBase64").getAsString()).isEqualTo("AQID");
    assertThat(postern("status").awaitSuccess()).containsPattern("OUT +2 +0 +2 +0");
  }

  @Test
  void replaySendsDeadLettersBackAndLeavesThoseWithNowhereToGo() throws Exception {
    manager.mqsc("DEFINE QLOCAL(LETTERS)\nALTER QMGR DEADQ(LETTERS)");
    String id;
    try (JMSContext jms = context(JMSContext.SESSION_TRANSACTED)) {
      Message payment = jms.createTextMessage("payment");
      jms.createProducer()
          .send(jms.createQueue("GONE"), "stray")
          .send(jms.createQueue("IN"), payment);
      jms.commit();
      id = payment.getJMSMessageID();
      for (String queue : List.of("GONE", "IN")) {
        assertThat(jms.createConsumer(jms.createQueue(queue)).receive(30_000)).isNotNull();
      }
      jms.rollback();
    }
    manager.mqsc("DELETE QLOCAL(GONE)\nALTER QMGR AUTODEFQ(ENABLED)");

    Program replay = postern("replay");

    assertThat(replay.awaitExit()).isEqualTo(1);
    assertThat(replay.output()).contains("Moved 1", "Left 1: Queue GONE is not defined");
    try (JMSContext jms = context(JMSContext.AUTO_ACKNOWLEDGE)) {
      Message again = jms.createConsumer(jms.createQueue("IN")).receiveNoWait();
      assertThat(again.getJMSMessageID()).isEqualTo(id);
      assertThat(again.propertyExists("JMS_Postern_DeadReason")).isFalse();
    }
    assertThat(manager.mqsc("DISPLAY QSTATUS(LETTERS)")).contains("CURDEPTH(1)");
  }

  @Test
  @Tag("long")
  void aQueueIsExportedThinnedOutPurgedAndImported(@TempDir Path files) throws IOException {
    manager.mqsc(
        "PUT QMSG(OUT) TEXT('one')\nPUT QMSG(OUT) TEXT('two')\nPUT QMSG(OUT) TEXT('three')");
    Path file = files.resolve("out.export");

    assertThat(postern("export", "OUT", file.toString()).awaitSuccess()).contains("Exported 3");
    assertThat(files.toFile().list()).containsExactly("out.export");
    String key =
        json(postern("browse", "OUT", "--search=two", "--json").awaitSuccess())
            .get("key")
            .getAsString();
    assertThat(postern("delete", "OUT").awaitExit()).isOne();
    assertThat(postern("delete", "OUT", "--key", key).awaitSuccess()).contains("Deleted 1");
    assertThat(postern("purge", "OUT", "--dry-run").awaitSuccess()).contains("Would delete 2");
    assertThat(postern("purge", "OUT").awaitSuccess()).contains("Deleted 2");
    assertThat(postern("import", "OUT", file.toString()).awaitSuccess()).contains("Imported 3");

    assertThat(postern("get", "OUT").awaitSuccess().lines()).containsExactly("one", "two", "three");
  }

  @Test
  void onlyPutCreatesAQueue() {
    manager.mqsc("ALTER QMGR AUTODEFQ(ENABLED)");
    postern("put", "NEW", "one").awaitSuccess();

    for (String command :
        List.of("browse TYPO", "get TYPO", "move TYPO OUT", "move NEW TYPO", "replay TYPO")) {
      Program refused = postern(command.split(" "));
      assertThat(refused.awaitExit()).as(command).isOne();
      assertThat(refused.output()).contains("Queue TYPO is not defined", "2085");
    }
    assertThat(manager.mqsc("DISPLAY QSTATUS(*)")).doesNotContain("TYPO");
    assertThat(manager.mqsc("DISPLAY QSTATUS(NEW)")).contains("CURDEPTH(1)");
  }

  @Test
  void aMoveThatIsRefusedLosesNothing() {
    postern("put", "OUT", "one", "two").awaitSuccess();

    Program move = postern("move", "OUT", "SMALL");

    assertThat(move.awaitExit()).isEqualTo(1);
    assertThat(move.output()).contains("Moved 1", "Left 1: Queue SMALL is full at MAXDEPTH(1)");
    assertThat(postern("get", "OUT").awaitSuccess().lines()).containsExactly("two");
    assertThat(postern("get", "SMALL").awaitSuccess().lines()).containsExactly("one");
  }

  @Test
  void getWaitsForMessagesAndTakesNoMoreThanItsCount() {
    Program get = postern("get", "OUT", "--wait=100", "--count=2");
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> manager.mqsc("DISPLAY QSTATUS(OUT)").contains("IPPROCS(1)"));

    try (JMSContext jms = context(JMSContext.AUTO_ACKNOWLEDGE)) {
      for (String text : List.of("one", "two", "three")) {
        jms.createProducer().send(jms.createQueue("OUT"), text);
      }
      assertThat(get.awaitSuccess().lines()).containsExactly("one", "two");
      assertThat(jms.createConsumer(jms.createQueue("OUT")).receiveBodyNoWait(String.class))
          .isEqualTo("three");
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aGetThatCannotPrintBacksNothingOut() {
    try (JMSContext jms = context(JMSContext.AUTO_ACKNOWLEDGE)) {
      jms.createProducer().send(jms.createQueue("IN"), "kept");
    }
    List<String> get = List.of("-jar", Program.jar().toString(), "get", "IN", "--data=" + folder);

    // The second meets a redelivered message, which a JMS consumer would report as seen.
    for (int i = 0; i < 2; i++) {
      Program full = new Program(Program.java(get).redirectOutput(new File("/dev/full")));
      assertThat(full.awaitExit()).isOne();
    }

    assertThat(json(postern("get", "IN", "--json", "--wait=60", "-n1").awaitSuccess()))
        .extracting(
            got -> got.get("body").getAsString(), got -> got.get("deliveryCount").getAsInt() > 1)
        .containsExactly("kept", true);
  }

  @Test
  void statusShowsAChannelAsATableAndAsJson() {
    manager.mqsc("DEFINE CHANNEL(INBOUND) CHLTYPE(RCVR)");
    postern("put", "OUT", "one").awaitSuccess();

    assertThat(postern("status").awaitSuccess()).containsPattern("INBOUND +RCVR +INACTIVE +0 +0");
    assertThat(postern("status", "--json").awaitSuccess())
        .contains(
            """
            {"name":"OUT","depth":1,"consumers":0,"puts":1,"gets":0}""",
            """
            {"name":"INBOUND","type":"RCVR","state":"INACTIVE","partner":"","messages":0,\
            "inDoubt":0,"error":""}""");
  }

  @Test
  void topShowsWhatPerfDoesAndPerfCleansUp() {
    try (Program top = postern("top", "--json", "--interval=0.1")) {
      top.awaitOutput("queues");

      JsonObject result = json(postern("perf", "--seconds=3", "--json").awaitSuccess());

      assertThat(result.get("p99Us").getAsLong())
          .isGreaterThanOrEqualTo(result.get("p50Us").getAsLong());
      assertThat(top.output()).containsPattern("SYSTEM.PERF[^}]*\"putsPerSecond\":[1-9]");
    }
    assertThat(manager.mqsc("DISPLAY QSTATUS(*)")).doesNotContain("SYSTEM.PERF");
  }

  @Test
  void theShellCanCompleteCommands() {
    assertThat(Program.postern("generate-completion").awaitSuccess())
        .contains("replay", "--selector");
  }
}
