package io.postern.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReaderFuzzTest {
  /** {@code -Drounds=N} lengthens it. */
  @Test
  void damagedJournalsAreReadOrRefusedInASmallHeap(@TempDir Path temp) throws Exception {
    fuzz(temp, Recorder.seeded("ReaderFuzzTest"));
  }

  /** One round of this seed forges the last batch end, to say that under zero bytes were forced. */
  @Test
  @Tag("long")
  void aNegativeForcedOffsetIsSurvived(@TempDir Path temp) throws Exception {
    fuzz(temp, new Random(-3289945488134435323L));
  }

  private static void fuzz(Path temp, Random seeds) throws Exception {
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
                Long.toString(seeds.nextLong()),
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
