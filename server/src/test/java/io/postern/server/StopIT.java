package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.QueueManager;
import io.postern.manager.security.PasswordHash;
import io.postern.server.testing.Program;
import io.postern.server.testing.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code postern stop} and a lone queue manager. */
@Tag("long")
class StopIT {
  @TempDir Path folder;

  private static String stop(int status, String arguments) {
    try (Program stop = Program.postern(("stop " + arguments).split(" "))) {
      assertThat(stop.awaitExit()).as(stop.output()).isEqualTo(status);
      return stop.output();
    }
  }

  @Test
  void whenItReturnsTheFolderIsFree() throws IOException {
    try (ServerProcess server = new ServerProcess("QM1", folder).start()) {
      assertThat(stop(1, "--url " + server.url())).contains("needs the token");
      assertThat(stop(0, "--data " + server.data())).contains("has stopped");

      try (QueueManager embedded = QueueManager.builder().data(server.data()).listen(0).start()) {
        assertThat(stop(1, "--data " + server.data())).contains("part of another program");
        assertThat(embedded.mqsc("PING QMGR")).contains("is running");
      }
      assertThat(server.program().awaitExit()).isZero();
      assertThat(server.log()).contains("By *admin: stopping", "QM1 has stopped");
      assertThat(stop(1, "--data " + server.data())).contains("No queue manager is running");
    }
  }

  @Test
  void byItsUrlOnlyAnAdministratorStopsIt() throws IOException {
    String users =
        "DEFINE USER(ROOT) ADMIN(YES) PWHASH('%s')\nDEFINE USER(EYE) ADMIN(READONLY) PWHASH('%1$s')"
            .formatted(PasswordHash.of("sesame", 1));
    Path password = Files.writeString(folder.resolve("password"), "sesame\n");
    try (ServerProcess server = new ServerProcess("QM1", folder).mqsc(users).start()) {
      String login = "--url " + server.url() + " --password-file " + password + " --user ";

      assertThat(stop(1, login + "EYE")).contains("ADMIN(YES)");
      stop(0, login + "ROOT");

      assertThat(server.program().awaitExit()).isZero();
    }
  }
}
