package io.postern.distribution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.postern.server.testing.Program;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The archive, unpacked outside the checkout. */
class ArchiveIT {
  private static final Path ARCHIVE = Path.of(System.getProperty("postern.archive"));

  @TempDir private static Path temp;
  private static Path home;

  @BeforeAll
  static void unpack() throws IOException {
    Path parent = Files.createDirectory(temp.resolve("with a blank"));
    run("tar", "-xzf", ARCHIVE + ".tar.gz", "-C", parent.toString());
    home = parent.resolve(ARCHIVE.getFileName());
  }

  @Test
  @EnabledOnOs(OS.WINDOWS)
  void itsWindowsLauncherRunsTheDemo() {
    assertThat(run("cmd", "/c", home.resolve("bin/postern.cmd").toString(), "demo"))
        .contains("Every step was checked");
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aLinkToItsLauncherRunsTheDemo() throws IOException {
    Path link = Files.createSymbolicLink(temp.resolve("postern"), home.resolve("bin/postern"));
    assertThat(run(link.toString(), "demo")).contains("Every step was checked");
  }

  @Test
  void bothArchivesHaveTheSameFiles() throws IOException {
    try (Stream<Path> unpacked = Files.walk(home)) {
      assertThat(filesIn(Path.of(ARCHIVE + ".zip")))
          .containsExactlyInAnyOrderElementsOf(
              unpacked
                  .filter(Files::isRegularFile)
                  .map(file -> home.getParent().relativize(file).toString())
                  .map(name -> name.replace(File.separatorChar, '/'))
                  .toList());
    }
    assertThat(filesIn(home.resolve("lib/postern-bridge-api.jar")))
        .contains("io/postern/server/bridge/Program.class");
    assertThat(home.resolve("docs/operations.md")).isNotEmptyFile();
    assertThat(home.resolve("prometheus/postern-alerts.yml")).isNotEmptyFile();
    assertThat(home.resolve("samples/src/main/java/io/postern/samples")).isNotEmptyDirectory();
    assertThat(home.resolve("samples/python/request.py")).isRegularFile();
    assertThat(home.resolve("samples/javascript/request.js")).isRegularFile();
    assertThat(home.resolve("samples/javascript/package.json")).isRegularFile();
    assertThat(home.resolve("samples/javascript/node_modules")).doesNotExist();
    assertThat(home.resolve("completion/postern.bash")).content().contains("--salvage");
  }

  @Test
  void itHoldsTheAdaptersAndWhatAReleaseNeeds() throws IOException {
    String version = ARCHIVE.getFileName().toString().replace("postern-", "");
    for (String adapter : List.of("postern.rar", "postern-javax.rar")) {
      assertThat(filesIn(home.resolve("adapters/" + adapter))).contains("META-INF/ra.xml");
    }
    assertThat(home.resolve("CHANGELOG.md")).isNotEmptyFile();
    assertThat(home.resolve("bin/postern.cmd")).content().startsWith("@echo off\r\n");
    assertThat(home.resolve("samples/triggered.sh")).isExecutable();
    for (String file : List.of("Dockerfile", "compose.yaml", "kubernetes.yaml")) {
      assertThat(home.resolve("container/" + file)).content().contains("postern:" + version);
    }
    assertThat(Program.root().resolve("bom/pom.xml"))
        .content()
        .contains("<version>" + version + "</version>");
  }

  @Test
  void aSampleRunsFromIt() {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Path sample = home.resolve("samples/src/main/java/io/postern/samples/Jndi.java");
    assertThat(run(java, "-cp", home.resolve("lib/postern.jar").toString(), sample.toString()))
        .contains("Received hello");
  }

  @Test
  void theNoticeNamesEveryLibraryInTheJar() throws IOException {
    List<String> libraries =
        filesIn(home.resolve("lib/postern.jar")).stream()
            .map(name -> name.replace("io/postern/shaded/", ""))
            .filter(name -> name.endsWith(".class") && !name.matches("(io/postern|META-INF)/.*"))
            .map(name -> name.replaceFirst("^([^/]+(/[^/]+)?)/.*", "($1)").replace('/', '.'))
            .distinct()
            .toList();
    assertThat(libraries).contains("(io.netty)");
    assertThat(home.resolve("NOTICE")).content().contains(libraries);
    assertThat(home.resolve("LICENSE")).content().contains("Apache License");
    for (String library : List.of("slf4j-api", "HdrHistogram", "jakarta.jms-api")) {
      assertThat(home.resolve("licenses/" + library))
          .isDirectoryRecursivelyContaining("glob:**LIC*");
    }
  }

  @Test
  void systemdAcceptsTheUnit() throws IOException {
    Path analyze = Path.of("/usr/bin/systemd-analyze");
    assumeTrue(Files.isExecutable(analyze), "systemd-analyze is not installed");
    Path installed = Files.createSymbolicLink(temp.resolve("installed"), home);
    String text = Files.readString(home.resolve("systemd/postern@.service"));
    Path unit = temp.resolve("postern@QM1.service");
    Files.writeString(unit, text.replace("/opt/postern", installed.toString()));
    assertThat(run(analyze.toString(), "verify", unit.toString())).doesNotContain("postern@");
  }

  private static List<String> filesIn(Path zip) throws IOException {
    try (ZipFile file = new ZipFile(zip.toFile())) {
      return file.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName).toList();
    }
  }

  private static String run(String... command) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(temp.toFile());
    builder.environment().put("POSTERN_CACHE", "off");
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("POSTERN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    try (Program program = new Program(builder)) {
      return program.awaitSuccess();
    }
  }
}
