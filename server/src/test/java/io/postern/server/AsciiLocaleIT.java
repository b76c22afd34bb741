package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.server.testing.Program;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Commands with no locale, as under cron: text stays as it was, or is refused. */
@EnabledOnOs(OS.LINUX)
class AsciiLocaleIT {
  /** The UTF-8 of the same word, made by the shell so that this JVM's own locale plays no part. */
  private static final String TYPED = "\"$(printf 'Gr\\303\\274n')\"";

  private static final String WORD = "Grün";

  @TempDir Path folder;
  private QueueManager manager;

  @BeforeEach
  void start() throws IOException {
    manager = QueueManager.builder().data(folder).listen(0).start();
  }

  @AfterEach
  void stop() {
    manager.close();
  }

  private Program shell(String line) {
    String java = String.join("' '", Program.java(List.of("-jar", Program.jar() + "")).command());
    ProcessBuilder shell =
        new ProcessBuilder("sh", "-c", line.replace("postern", "exec '" + java + "'"));
    shell.environment().put("LC_ALL", "C");
    return new Program(shell.directory(folder.toFile()));
  }

  @Test
  void anArgumentOrAPasswordThatWasDamagedIsRefused() {
    Program put = shell("postern put --data . Q " + TYPED);
    assertThat(put.awaitExit()).isEqualTo(2);
    assertThat(put.output()).contains("argument 5", "LC_ALL=C.UTF-8");

    Program status =
        shell(
            "export POSTERN_PASSWORD="
                + TYPED
                + "; postern status --user ann --url "
                + manager.url());
    assertThat(status.awaitExit()).isOne();
    assertThat(status.output()).contains("POSTERN_PASSWORD is not valid").doesNotContain("Gr");
  }

  @Test
  void inputAndOutputAreUtf8() {
    shell("postern put --data . Q").input(WORD).awaitSuccess();
    assertThat(shell("postern browse --data . Q").awaitSuccess()).contains(WORD);
  }

  @Test
  void jsonKeepsHalfOfASurrogatePair() {
    try (JMSContext client = new PosternConnectionFactory(manager.url()).createContext()) {
      String cut = "a😀".substring(0, 2);
      client.createProducer().setProperty("p", cut).send(client.createQueue("Q"), cut + "😀");
    }
    assertThat(shell("postern get --json --data . Q").awaitSuccess())
        .contains("\"p\":\"a\\ud83d\"", "\"body\":\"a\\ud83d😀\"");
  }

  @Test
  void aProgramIsNotStartedWithDamagedData() {
    manager.mqsc(
        "DEFINE PROCESS(P) APPLICID('/bin/true') USERDATA('"
            + WORD
            + "')\nDEFINE QLOCAL(WORK) TRIGGER PROCESS(P) INITQ(SYSTEM.DEFAULT.INITIATION.QUEUE)");
    try (Program monitor = shell("postern trigger-monitor --data .");
        JMSContext client = new PosternConnectionFactory(manager.url()).createContext()) {
      client.createProducer().send(client.createQueue("WORK"), "work");
      monitor.awaitOutput("Process P cannot start: its USERDATA is not valid");
    }
  }
}
