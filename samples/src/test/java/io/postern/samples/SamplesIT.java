package io.postern.samples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.postern.server.testing.Ports;
import io.postern.server.testing.Program;
import io.postern.server.testing.ServerProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs each sample as a process, with only the executable jar beside it. */
class SamplesIT {
  private static final Path SOURCES =
      Program.root().resolve("samples/src/main/java/io/postern/samples");

  @TempDir private Path folder;

  private String run(ProcessBuilder command) {
    try (Program program = new Program(command.directory(folder.toFile()))) {
      return program.awaitSuccess();
    }
  }

  private String java(String... arguments) {
    return run(Program.java(List.of(arguments)));
  }

  private String run(String sample, String argument) {
    return run(compiled(sample, argument));
  }

  /** Starts what the build has compiled, which takes half the time of a launch from source. */
  private static ProcessBuilder compiled(String sample, String argument) {
    String path =
        Program.jar() + File.pathSeparator + Program.root().resolve("samples/target/classes");
    return Program.java(List.of("-cp", path, "io.postern.samples." + sample, argument));
  }

  @Test
  void theConsumerGetsWhatTheProducerLeftWithNoServer() {
    assertThat(java("-cp", Program.jar() + "", SOURCES.resolve("Producer.java") + ""))
        .contains("Sent order 3");
    assertThat(run("Consumer", "vm://QM1"))
        .containsSubsequence("Received order 1", "Received order 2", "Received order 3");
  }

  /** The first fenced block of a language in a page of the manual. */
  private static String block(String page, String language) throws IOException {
    String text = Files.readString(Program.root().resolve(page));
    return text.split("```" + language + "\\R", -1)[1].split("```", -1)[0];
  }

  @Test
  void theExampleOfTheReadmeRunsAsPrinted() throws IOException {
    Files.writeString(folder.resolve("Hello.java"), block("README.md", "java"));
    try (ServerProcess server = new ServerProcess("QM1", folder).start()) {
      assertThat(java("-cp", Program.jar() + "", "Hello.java", server.url()))
          .contains("Hello, Postern");
    }
  }

  @Test
  @Tag("long")
  void theScriptOfGettingStartedUpdatesTheQueueThatFirstUseCreated() throws IOException {
    try (ServerProcess server = new ServerProcess("QM1", folder).start()) {
      run("Producer", server.url());
      server.mqsc(block("docs/getting-started.md", "mqsc")).restart();

      assertThat(server.administer("DISPLAY QLOCAL(ORDERS) CURDEPTH BOTHRESH"))
          .contains("CURDEPTH(3)", "BOTHRESH(3)");
    }
  }

  @Test
  @Tag("long")
  @DisabledOnOs(OS.WINDOWS)
  void theScriptOfTheBridgePageAnswersARequest() throws IOException {
    String script = block("docs/bridge.md", "mqsc");
    try (ServerProcess server =
        new ServerProcess("QM1", folder).mqsc(script).options("--program-bridge").start()) {
      postern(server, "put", "REQUESTS", "UPPER   hello", "--reply-to=REPLIES");

      assertThat(postern(server, "get", "REPLIES", "--count=1", "--wait=60"))
          .contains("UPPER   HELLO");
    }
  }

  private String postern(ServerProcess server, String... arguments) {
    ProcessBuilder command = Program.java(List.of("-jar", Program.jar() + ""));
    command.command().addAll(List.of(arguments));
    command.command().add("--data=" + server.data());
    return run(command);
  }

  @Test
  void theClientsRunAgainstAServer() {
    try (ServerProcess server = new ServerProcess("QM1", folder).start()) {
      assertThat(run("RequestReply", server.url())).contains("tea costs 3.20");
      assertThat(run("PublishSubscribe", server.url()))
          .contains("live subscriber got tea 3.20", "durable subscriber got tea 3.20");
      assertThat(run("Transactions", server.url()))
          .contains("Redelivered: true", "Received the payment of invoice 7");
      assertThat(run("Jndi", server.url())).contains("Received hello");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "Embedded, CURDEPTH(1)",
    "DistributedRequestReply, BANK says: paid",
    "FatClient, received sale 1",
    "ListenerActivation, Received the bill for order 1",
    "BridgeClient, The COMMAREA is now HELLO"
  })
  void aSampleWithQueueManagersOfItsOwnRuns(String sample, String result) {
    assertThat(run(sample, Integer.toString(Ports.reserve()))).contains(result);
  }

  /** Needs Debian's python3-qpid-proton, and {@code npm ci} in samples/javascript. */
  @ParameterizedTest
  @Tag("long")
  @CsvSource({
    "/usr/bin/python3, python/send.py, python/receive.py, python/request.py",
    "node, javascript/send.js, javascript/receive.js, javascript/request.js"
  })
  void anAmqpProgramSendsToJmsReceivesFromItAndAsksIt(
      String language, String send, String receive, String request) {
    String[] orders = {"Received order 1", "Received order 2", "Received order 3"};
    try (ServerProcess server = new ServerProcess("QM1", folder).start()) {
      assertThat(script(language, send, server)).contains("Sent order 3");
      server.restart();
      assertThat(run("Consumer", server.url())).containsSubsequence(orders);

      run("Producer", server.url());
      assertThat(script(language, receive, server)).containsSubsequence(orders);
      await()
          .atMost(Duration.ofMinutes(2))
          .until(
              () -> server.administer("DISPLAY QLOCAL(ORDERS) CURDEPTH").contains("CURDEPTH(0)"));

      try (Program responder = new Program(compiled("Responder", server.url()))) {
        responder.awaitOutput("Waiting for requests");
        assertThat(script(language, request, server)).contains("tea costs 3.20");
      }
    }
  }

  private String script(String language, String file, ServerProcess server) {
    String path = Program.root().resolve("samples").resolve(file).toString();
    return run(new ProcessBuilder(language, path, "amqp://127.0.0.1:" + server.port()));
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void theTriggerMonitorStartsTheTriggeredProgram() throws IOException {
    String definitions = Files.readString(Program.root().resolve("samples/triggered.mqsc"));
    try (ServerProcess server = new ServerProcess("QM1", folder).mqsc(definitions).start()) {
      ProcessBuilder command =
          Program.java(
              List.of("-jar", Program.jar() + "", "trigger-monitor", "--data", server.data() + ""));
      Path tools = Path.of(System.getProperty("java.home"), "bin");
      command.environment().merge("PATH", tools + ":", (path, first) -> first + path);
      try (Program monitor = new Program(command.directory(Program.root().toFile()))) {
        run("Producer", server.url());
        monitor.awaitOutput("The triggered program handled order 3").awaitOutput("has ended");
      }
      assertThat(run("Jndi", server.url())).as("the next sample").contains("Received hello");
    }
  }
}
