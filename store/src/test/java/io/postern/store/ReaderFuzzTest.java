package io.postern.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReaderFuzzTest {
  /** {@code -Drounds=N} lengthens it. */
  @Test
  void damagedJournalsAreReadOrRefusedInASmallHeap(@TempDir Path temp) throws Exception {
    Path output = temp.resolve("output");
    Process fuzz =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx24m",
                "-XX:MaxDirectMemorySize=8m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                ReaderFuzz.class.getName(),
                temp.toString(),
                Long.toString(Recorder.seeded("ReaderFuzzTest").nextLong()),
                System.getProperty("rounds", "400"))
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      int status = fuzz.waitFor();
      assertThat(status).as(Files.readString(output)).isZero();
      assertThat(output).content().contains("were refused");
    } finally {
      fuzz.destroyForcibly();
    }
  }
}
