package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.server.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The launcher, in a mock checkout whose {@code mvn} and {@code java} only say that they ran. */
@DisabledOnOs(OS.WINDOWS)
class LauncherIT {
  private static final String JAR = "server/target/postern.jar";

  private Path checkout;

  @BeforeEach
  void checkOut(@TempDir Path folder) throws IOException {
    checkout = folder.resolve("a checkout");
    for (String script : List.of("postern", "distribution/src/main/lib/launch.sh")) {
      write(script, Files.readString(Program.root().resolve(script)));
    }
    write("bin/mvn", "#!/bin/sh\necho mvn ran\nmkdir -p server/target\ntouch " + JAR);
    write("bin/java", "#!/bin/sh\nprintf '[%s]' \"$@\"");
    write("pom.xml", "");
    for (String module : List.of("transport", "store", "manager", "provider", "server")) {
      write(module + "/pom.xml", "");
      write(module + "/src/main/java/Old.java", "");
    }
    assertThat(launch()).contains("mvn ran");
    age();
  }

  private void write(String name, String text) throws IOException {
    Path file = checkout.resolve(name);
    Files.createDirectories(file.getParent());
    assertThat(Files.writeString(file, text).toFile().setExecutable(true)).isTrue();
  }

  /** Puts every file into the past, so that any change is later on the coarsest file system. */
  private void age() throws IOException {
    FileTime past = FileTime.from(Instant.now().minusSeconds(60));
    try (Stream<Path> files = Files.walk(checkout)) {
      for (Path file : files.toList()) {
        Files.setLastModifiedTime(file, past);
      }
    }
  }

  private Program start() {
    return shell(checkout.resolve("postern").toString(), "start", "two words");
  }

  private Program shell(String... arguments) {
    ProcessBuilder builder = new ProcessBuilder("sh").directory(checkout.getParent().toFile());
    builder.command().addAll(List.of(arguments));
    builder.environment().put("POSTERN_CACHE", "off");
    builder.environment().put("JAVA_HOME", checkout.toString());
    builder.environment().put("PATH", checkout.resolve("bin") + ":" + System.getenv("PATH"));
    return new Program(builder);
  }

  private String launch() {
    try (Program launcher = start()) {
      String output = launcher.awaitSuccess();
      assertThat(output).endsWith("[-jar][" + checkout.resolve(JAR) + "][start][two words]");
      return output;
    }
  }

  /** The shell names the folder, since this JVM may have no locale either. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void aPathWithAnAccentAsksForALocale() {
    String script =
        """
        moved=$(printf 'caf\\303\\251') && cp -pR 'a checkout' "$moved"
        LC_ALL=C.UTF-8 sh "$moved/postern" start
        LC_ALL=C sh "$moved/postern" stop
        """;
    try (Program shell = shell("-c", script)) {
      assertThat(shell.awaitExit()).isOne();
      assertThat(shell.output()).contains("[start]", "is not ASCII").doesNotContain("[stop]");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "pom.xml, true",
    "store/pom.xml, true",
    "manager/src/main/java/Old.java, true",
    "server/src/main/resources/new.txt, true",
    "manager/src/test/java/NewTest.java, false",
    "manager/target/classes/Old.class, false",
    "README.md, false"
  })
  void itRebuildsOnceAndOnlyForWhatGoesIntoTheJar(String changed, boolean rebuilds)
      throws IOException {
    write(changed, "changed");
    assertThat(launch().contains("mvn ran")).isEqualTo(rebuilds);
    assertThat(launch()).doesNotContain("mvn ran");
  }

  @Test
  void aDeletedSourceFileMakesTheJarStale() throws IOException {
    Files.delete(checkout.resolve("store/src/main/java/Old.java"));
    assertThat(launch()).contains("mvn ran");
  }

  @Test
  void aFailedBuildDoesNotRunTheOldJar() throws IOException {
    write("bin/mvn", "#!/bin/sh\nexit 3");
    write("pom.xml", "changed");
    try (Program launcher = start()) {
      assertThat(launcher.awaitExit()).isEqualTo(3);
      assertThat(launcher.output()).doesNotContain("[-jar]");
    }
  }
}
