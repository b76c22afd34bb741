package io.postern.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;

class OpeningTest {
  @TempDir Path temp;

  @Test
  void aFolderInUseIsRefusedInThisProcessAndInOthers() throws Exception {
    Path folder = temp.resolve("data");
    try (ChronicleJournal journal = ChronicleJournal.open(folder)) {
      new Recorder(journal);
      assertThatThrownBy(() -> ChronicleJournal.open(folder.resolve("../data")))
          .hasMessageContainingAll("lock is locked", "in this process");
      assertThat(runOpener()).contains("lock is locked by another process");
    }
    ChronicleJournal.open(folder).close();
  }

  @Test
  void theLockOutlastsAReadOfEveryFileInTheFolder() throws Exception {
    Path folder = temp.resolve("data");
    try (ChronicleJournal journal = ChronicleJournal.open(folder)) {
      new Recorder(journal);
      for (Path path : Recorder.walk(folder)) {
        if (Files.isRegularFile(path)) {
          Files.readAllBytes(path);
        }
      }
      assertThat(runOpener()).contains("lock is locked by another process");
    }
    assertThat(runOpener()).contains("planted=null");
  }

  @Test
  void aSecondClassLoaderIsRefusedAndLeavesTheLockInPlace() throws Exception {
    Path folder = temp.resolve("data");
    URL[] classes = {
      FolderLock.class.getProtectionDomain().getCodeSource().getLocation(),
      Logger.class.getProtectionDomain().getCodeSource().getLocation()
    };
    try (ChronicleJournal journal = ChronicleJournal.open(folder);
        URLClassLoader other = new URLClassLoader(classes, ClassLoader.getPlatformClassLoader())) {
      new Recorder(journal);
      Method acquire =
          other.loadClass(FolderLock.class.getName()).getDeclaredMethod("acquire", Path.class);
      acquire.setAccessible(true);
      assertThatThrownBy(() -> acquire.invoke(null, folder))
          .cause()
          .hasMessageContaining("in this process");
      assertThat(runOpener()).contains("lock is locked by another process");
    }
  }

  @Test
  void aCopyOfAFolderInUseIsNotLocked() throws Exception {
    try (ChronicleJournal journal = ChronicleJournal.open(temp.resolve("original"))) {
      new Recorder(journal);
      Path copy = Files.createDirectory(temp.resolve("data"));
      Files.copy(temp.resolve("original/lock"), copy.resolve("lock"));
      assertThat(runOpener()).contains("planted=null");
    }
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
      try (ChronicleJournal journal = ChronicleJournal.open(Path.of("data"))) {
        new Recorder(journal);
        Stream<Thread> added =
            Thread.getAllStackTraces().keySet().stream().filter(t -> !before.contains(t));
        System.out.println("threads=" + added.map(Thread::getName).sorted().toList());
        System.out.println("planted=" + System.getProperty("planted"));
      }
    }
  }
}
