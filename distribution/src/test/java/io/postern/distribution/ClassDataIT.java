package io.postern.distribution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.postern.server.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The launcher's class-data archive, with a {@code java} that only shows how it was called. */
@DisabledOnOs(OS.WINDOWS)
class ClassDataIT {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final String JAVA =
      """
      #!/bin/sh
      for option; do
        case $option in -XX:ArchiveClassesAtExit=*) echo classes >"${option#*=}" ;; esac
      done
      printf '[%s]' "$@"
      """;

  private Path home;
  private Path cache;

  @BeforeEach
  void install(@TempDir Path folder) throws IOException {
    home = folder.toRealPath().resolve("with a blank");
    cache = home.resolve("cache");
    for (String script : List.of("bin/postern", "lib/launch.sh")) {
      write(script, Files.readString(Program.root().resolve("distribution/src/main/" + script)));
    }
    write("bin/java", JAVA);
    write("lib/postern.jar", "");
  }

  @ParameterizedTest
  @ValueSource(strings = {"lib/postern.jar", "bin/java"})
  void theFirstLaunchMakesItAndAChangeReplacesIt(String changed) throws IOException {
    assertThat(launch("")).isEqualTo(plainCall());
    Path first = awaitArchiveOtherThan(cache);
    assertThat(launch(""))
        .startsWith("[-XX:SharedArchiveFile=" + first + "]")
        .endsWith(plainCall())
        .as("A log that JAVA_TOOL_OPTIONS asks for stays on")
        .doesNotContain("-Xlog:disable");
    assertThat(launch("-Xshare:off")).isEqualTo("[-Xshare:off]" + plainCall());

    write(changed, JAVA + "# changed\n");
    assertThat(launch("")).isEqualTo(plainCall());
    Path second = awaitArchiveOtherThan(first);
    assertThat(launch("")).contains(second.toString());
  }

  @Test
  void anArchiveThatWasCutShortIsMadeAgain() throws IOException {
    launch("");
    Path whole = awaitArchiveOtherThan(cache);
    Files.writeString(whole, "cut");
    assertThat(launch("")).isEqualTo(plainCall());
    await().atMost(PATIENCE).ignoreExceptions().until(() -> Files.size(whole) > "cut".length());
    assertThat(awaitArchiveOtherThan(cache)).isEqualTo(whole);
  }

  @Test
  void aCacheThatCannotBeMadeIsPassedOverInSilence() {
    cache = home.resolve("lib/postern.jar/cache");
    assertThat(launch("")).isEqualTo(plainCall());
  }

  @Test
  void aCacheWhosePathTheJvmWouldSplitIsNotMade() {
    cache = home.resolve("a:b");
    assertThat(launch("")).isEqualTo(plainCall());
    assertThat(cache).doesNotExist();
  }

  @Test
  void theCacheIsInTheHomeOnlyIfThatIsTheUsers() throws IOException {
    Path user = home.resolve("user");
    Map<String, String> variables = Map.of("HOME", user.toString());
    assertThat(launch(variables)).isEqualTo(plainCall());
    assertThat(user).doesNotExist();

    cache = Files.createDirectory(user).resolve(".cache/postern");
    launch(variables);
    Path archive = awaitArchiveOtherThan(cache);
    assertThat(launch(variables)).contains(archive.toString());
  }

  private String plainCall() {
    return "[-jar][" + home.resolve("lib/postern.jar") + "][two words]";
  }

  /** Waits until a finished archive is all that the cache holds. */
  private Path awaitArchiveOtherThan(Path old) {
    return await()
        .atMost(PATIENCE)
        .until(
            this::cached,
            files ->
                files.size() == 1
                    && !files.contains(old)
                    && files.get(0).toString().endsWith(".jsa"))
        .get(0);
  }

  private List<Path> cached() throws IOException {
    try (Stream<Path> files = Files.list(cache)) {
      return files.toList();
    }
  }

  private void write(String name, String text) throws IOException {
    Path file = home.resolve(name);
    Files.createDirectories(file.getParent());
    assertThat(Files.writeString(file, text).toFile().setExecutable(true)).isTrue();
  }

  private String launch(String options) {
    return launch(Map.of("POSTERN_CACHE", cache.toString(), "POSTERN_OPTS", options));
  }

  private String launch(Map<String, String> variables) {
    ProcessBuilder builder = new ProcessBuilder("sh", home + "/bin/postern", "two words");
    builder.environment().keySet().retainAll(List.of("PATH"));
    builder.environment().put("JAVA_HOME", home.toString());
    builder.environment().putAll(variables);
    try (Program launcher = new Program(builder)) {
      return launcher.awaitSuccess();
    }
  }
}
