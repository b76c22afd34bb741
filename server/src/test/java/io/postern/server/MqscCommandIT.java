package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.QueueManager;
import io.postern.manager.security.PasswordHash;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The mqsc and dump commands of the real jar. */
class MqscCommandIT {
  @TempDir Path folder;

  private record Exit(int status, String output) {}

  @Test
  void aScriptIsAppliedAndDumpedInAnyLocale() throws Exception {
    try (QueueManager first = manager("first").start()) {
      Exit applied =
          postern(
              "\uFEFFdef ql('Zürich') +\r\n maxdepth(3)\r\nnonsense\r\n",
              "mqsc",
              "--data",
              "first");
      assertThat(applied.status()).isOne();
      assertThat(applied.output()).contains("QLOCAL(Zürich) created", "line 3: syntax error");

      Exit dump = postern("", "dump", "--data", "first");
      assertThat(dump.status()).isZero();
      try (QueueManager second = manager("second").mqsc(dump.output()).start()) {
        assertThat(second.mqsc("DIS Q(*) ALL")).isEqualTo(first.mqsc("DIS Q(*) ALL"));
      }
    }
  }

  @Test
  void anAdministratorLogsInFromElsewhere() throws Exception {
    String user = "DEFINE USER('ann') ADMIN(YES) PWHASH('" + PasswordHash.of("sesame", 1) + "')";
    Files.writeString(folder.resolve("ping.mqsc"), "PING QMGR");
    try (QueueManager manager = manager("far").mqsc(user).start()) {
      Exit exit = postern("", "mqsc", "--url", manager.url(), "--user", "ann", "ping.mqsc");

      assertThat(exit.output()).startsWith("QMGR(QM1) is running.");
      assertThat(exit.status()).isZero();
    }
  }

  @Test
  void aFolderWithNoQueueManagerIsNamed() throws Exception {
    Exit exit = postern("PING QMGR", "mqsc", "--data", "idle");

    assertThat(exit.status()).isOne();
    assertThat(exit.output()).contains("No queue manager is running on", "idle");
  }

  private QueueManager.Builder manager(String data) {
    return QueueManager.builder().data(folder.resolve(data)).listen(0);
  }

  private Exit postern(String input, String... arguments) throws Exception {
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    Path jar = Path.of(System.getProperty("postern.root"), "server/target/postern.jar");
    Path output = folder.resolve("output");
    ProcessBuilder builder =
        new ProcessBuilder(java.toString(), "-jar", jar.toAbsolutePath().toString())
            .directory(folder.toFile())
            .redirectInput(Files.writeString(folder.resolve("input"), input).toFile())
            .redirectOutput(output.toFile())
            .redirectErrorStream(true);
    builder.command().addAll(List.of(arguments));
    builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    builder.environment().putAll(Map.of("LC_ALL", "C", "POSTERN_PASSWORD", "sesame"));
    Process process = builder.start();
    try {
      assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
      return new Exit(process.exitValue(), Files.readString(output));
    } finally {
      process.destroyForcibly();
    }
  }
}
