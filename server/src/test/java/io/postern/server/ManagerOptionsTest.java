package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.manager.DataFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a command makes of a data folder's files. Nothing here opens a socket. */
class ManagerOptionsTest {
  @TempDir private Path folder;

  private ManagerOptions options() {
    return ManagerOptions.of(new DataFolder(folder));
  }

  private void publish(String url) throws IOException {
    Files.writeString(folder.resolve("admin.token"), url + "\nsecret\n");
  }

  @Test
  void aFolderWithNoQueueManagerIsReportedOnce() {
    assertThatThrownBy(options()::connect)
        .message()
        .containsOnlyOnce("No queue manager is running");
  }

  @ParameterizedTest
  @ValueSource(strings = {"tcp://127.0.0.1:1414", "tcp://[0:0:0:0:0:0:0:1]:1414"})
  void theTokenLogsInOnLoopback(String url) throws IOException {
    publish(url);

    assertThat(options().login().password()).isEqualTo("secret");
  }

  @Test
  void aPortThatIsClosedOnLoopbackIsNamedAsTheCause() throws IOException {
    publish("tcp://192.0.2.1:1414");

    assertThatThrownBy(options()::login)
        .hasMessageContainingAll("192.0.2.1", "only on loopback", "--url and --user");
  }

  @Test
  void programsAreGivenTheUrlOfAPortThatIsClosedOnLoopback() throws IOException {
    publish("tcp://192.0.2.1:1414");
    Files.writeString(folder.resolve("client.url"), "tls://qm1.example.com:1414\n");

    assertThat(options().programUrl()).isEqualTo("tls://qm1.example.com:1414");
  }
}
