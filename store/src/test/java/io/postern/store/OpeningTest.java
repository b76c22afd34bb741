package io.postern.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OpeningTest {
  @TempDir Path temp;

  @Test
  void aFolderInUseIsRefusedInThisProcessAndInOthers() throws Exception {
    Path folder = temp.resolve("data");
    try (Journal journal = ChronicleJournal.open(folder)) {
      new Recorder(journal);
      assertThatThrownBy(() -> ChronicleJournal.open(folder.resolve("../data")))
          .hasMessageContainingAll("lock is locked", "in this process");
      assertThat(runOpener()).contains("lock is locked by another process");
    }
    ChronicleJournal.open(folder).close();
  }

  @Test
  void needsNoFlagsStartsNoOtherThreadAndIgnoresTheWorkingFolder() throws Exception {
    Files.writeString(temp.resolve("system.properties"), "planted=yes");
    assertThat(runOpener())
        .contains("planted=null", "threads=[postern-journal, postern-journal-deleter]")
        .doesNotContain("net.openhft");
  }

  @Test
  void aFileInPlaceOfTheFolderIsRefused() throws IOException {
    Path file = Files.writeString(temp.resolve("data"), "text");
    assertThatThrownBy(() -> ChronicleJournal.open(file))
        .hasMessageContainingAll(file.toString(), "Choose a folder");
  }

  private String runOpener() throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process process =
        new ProcessBuilder(
                java, "-cp", System.getProperty("java.class.path"), Opener.class.getName())
            .directory(temp.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    process.waitFor();
    return output;
  }

  /** Opens a journal in a JVM of its own, and prints the side effects. */
  static final class Opener {
    public static void main(String[] args) throws IOException {
      Set<Thread> before = Thread.getAllStackTraces().keySet();
      try (Journal journal = ChronicleJournal.open(Path.of("data"))) {
        new Recorder(journal);
        Stream<Thread> added =
            Thread.getAllStackTraces().keySet().stream().filter(t -> !before.contains(t));
        System.out.println("threads=" + added.map(Thread::getName).sorted().toList());
        System.out.println("planted=" + System.getProperty("planted"));
      }
    }
  }
}
