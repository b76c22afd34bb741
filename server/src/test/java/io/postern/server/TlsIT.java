package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.server.testing.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real jar with a key store, and what it writes in its log. */
@Tag("long")
class TlsIT {
  private static final String STORE_PASSWORD = "store & 100% secret";
  private static final String PASSWORD = "open-sesame";

  @TempDir Path folder;

  @Test
  void commandsWorkOverTlsAndTheLogHasChangesButNoSecrets() throws Exception {
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    String options =
        "-genkeypair -keyalg EC -keystore keys -dname CN=qm -ext san=ip:127.0.0.1 -storepass:env POSTERN_KEY_STORE_PASSWORD";
    finish(launch(new ProcessBuilder(keytool), options), "");
    Files.writeString(
        folder.resolve("users"),
        "DEFINE USER('ann') ADMIN(YES) PASSWORD('" + PASSWORD + "')\nDEFINE QLOCAL(Q)");
    try (Program server = postern("start --data data --port 0 --key-store keys --mqsc users")) {
      server.awaitOutput("with its data in");
      String url = server.output().replaceFirst("(?s).* is ready at (tls://[\\d.:]+),.*", "$1");
      String login = " --url " + url + " --trust-store keys --user ann";
      Files.writeString(folder.resolve("ann"), PASSWORD + "\r\n");
      Files.writeString(folder.resolve("store"), STORE_PASSWORD + "\n");
      ProcessBuilder noVariables = Program.java(List.of("-jar", Program.jar().toString()));
      String fromFiles =
          "status" + login + " --password-file ann --trust-store-password-file store";
      noVariables.command().addAll(List.of(fromFiles.split(" ")));
      assertThat(finish(new Program(noVariables.directory(folder.toFile())), "")).contains("QUEUE");
      finish(postern("mqsc" + login), "SET AUTHREC OBJTYPE(QMGR) GROUP('apps') AUTHADD(CONNECT)");
      assertThat(finish(postern("dump --data data"), ""))
          .contains("GROUP('apps')")
          .doesNotContain(PASSWORD, "pbkdf2");
      server.awaitOutput("By ann: AUTHREC");
      assertThat(server.output())
          .contains("Logged in as ann")
          .doesNotContain(PASSWORD, STORE_PASSWORD, "pbkdf2");
    }
  }

  private Program postern(String arguments) {
    return launch(Program.java(List.of("-jar", Program.jar().toString())), arguments);
  }

  private Program launch(ProcessBuilder builder, String arguments) {
    builder.command().addAll(List.of(arguments.split(" ")));
    builder.environment().put("POSTERN_KEY_STORE_PASSWORD", STORE_PASSWORD);
    builder.environment().put("POSTERN_TRUST_STORE_PASSWORD", STORE_PASSWORD);
    builder.environment().put("POSTERN_PASSWORD", PASSWORD);
    return new Program(builder.directory(folder.toFile()));
  }

  private static String finish(Program program, String input) {
    try (program) {
      assertThat(program.input(input).awaitExit()).as(program.output()).isZero();
      return program.output();
    }
  }
}
