package io.postern.samples;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.server.testing.Ports;
import io.postern.server.testing.Program;
import io.postern.server.testing.ServerProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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

  private String java(String... arguments) {
    try (Program program =
        new Program(Program.java(List.of(arguments)).directory(folder.toFile()))) {
      return program.awaitSuccess();
    }
  }

  /** Runs what the build has compiled, which takes half the time of a launch from source. */
  private String run(String sample, String argument) {
    String path =
        Program.jar() + File.pathSeparator + Program.root().resolve("samples/target/classes");
    return java("-cp", path, "io.postern.samples." + sample, argument);
  }

  @Test
  void theConsumerGetsWhatTheProducerLeftWithNoServer() {
    assertThat(java("-cp", Program.jar() + "", SOURCES.resolve("Producer.java") + ""))
        .contains("Sent order 3");
    assertThat(run("Consumer", "vm://QM1"))
        .containsSubsequence("Received order 1", "Received order 2", "Received order 3");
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
    "DistributedRequestReply, BANK says: paid",
    "FatClient, received sale 1",
    "ListenerActivation, Received the bill for order 1",
    "BridgeClient, The COMMAREA is now HELLO"
  })
  void aSampleWithQueueManagersOfItsOwnRuns(String sample, String result) {
    assertThat(run(sample, Integer.toString(Ports.reserve()))).contains(result);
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
