package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.server.testing.Program;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoIT {
  @TempDir private Path folder;

  private Program demo() {
    List<String> command =
        List.of("-Djava.io.tmpdir=" + folder, "-jar", Program.jar() + "", "demo");
    return new Program(Program.java(command).directory(folder.toFile()));
  }

  @Test
  void itTellsTheWholeStoryAndLeavesNothing() {
    try (Program demo = demo()) {
      assertThat(demo.awaitSuccess())
          .containsSubsequence(
              "receives \"order 1\"",
              "receives \"3.20\"",
              "stops",
              "receives \"order 2\"",
              "retries",
              "receives \"paid order 2\"",
              "starts program K",
              "starts program L",
              "receives \"INTEREST001050\"",
              "leader is killed",
              "receives \"payment 2\"",
              "Every step was checked")
          .doesNotContain("ERROR", "INFO", "Exception");
    }
    assertThat(folder).isEmptyDirectory();
  }
}
