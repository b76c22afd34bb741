package io.postern.transport.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Fuzzes the decoder again where the JVM itself, not a count of allocations, sets the limit. */
class SmallHeapTest {
  public static void main(String[] arguments) {
    new WireFormatTest().damagedFramesAreRefusedOrReadInLittleMemory();
    new WireFormatTest().aDamagedMessageThatPassesVerificationCanBeReadInEveryWay();
  }

  @Test
  @Tag("long")
  void damagedFramesAreRefusedOrReadInASmallHeap() throws Exception {
    Process fuzz =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx32m",
                "-XX:MaxDirectMemorySize=16m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Dpostern.seed=" + Long.getLong("postern.seed", 2),
                "-cp",
                System.getProperty("java.class.path"),
                SmallHeapTest.class.getName())
            .redirectErrorStream(true)
            .start();
    try {
      String output = new String(fuzz.getInputStream().readAllBytes(), UTF_8);
      assertThat(fuzz.waitFor()).as(output).isZero();
    } finally {
      fuzz.destroyForcibly();
    }
  }
}
