package io.postern.frameworks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.server.testing.Program;
import io.postern.server.testing.ServerProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Deploys a copy of the checkout to a file repository, and builds a project against that. */
@Tag("long")
class ReleaseIT {
  private static final String VERSION = System.getProperty("postern.version");
  private static final String PLUGIN = "org.apache.maven.plugins:maven-";
  private static final Set<String> NOT_SOURCE =
      Set.of(".git", "target", "node_modules", "postern-data");
  private static final List<Path> LINKS = new ArrayList<>();

  @TempDir static Path folder;
  private static Path releases;
  private static Path local;

  @BeforeAll
  static void deploy() throws Exception {
    releases = folder.resolve("releases");
    local = folder.resolve("local");
    // The local repository shares the outer build's downloads, but not its io.postern.
    Path outer = Path.of(System.getProperty("postern.repository"));
    linkAllBut("io", outer, local);
    linkAllBut("postern", outer.resolve("io"), local.resolve("io"));

    maven(
        copy(Program.root(), folder.resolve("a checkout")),
        "-Prelease",
        "-DskipTests",
        "deploy",
        "-DaltDeploymentRepository=releases::" + releases.toUri());
    assertThat(local.resolve("io/postern/postern-provider/" + VERSION)).doesNotExist();
  }

  /** Or JUnit would warn of each link that it finds in its folder. */
  @AfterAll
  static void unlink() throws IOException {
    for (Path link : LINKS) {
      Files.delete(link);
    }
  }

  static List<String> artifactsOfTheBom() throws IOException {
    return Pattern.compile("(?s)<dependency>.*?<artifactId>(.*?)<")
        .matcher(Files.readString(Program.root().resolve("bom/pom.xml")))
        .results()
        .map(match -> match.group(1))
        .toList();
  }

  @Test
  void theBomListsEveryLibraryThatIsDeployed() throws IOException {
    List<String> expected = new ArrayList<>(artifactsOfTheBom());
    expected.addAll(List.of("postern-bom", "postern-parent", "postern-distribution"));
    assertThat(releases.resolve("io/postern").toFile().list())
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void theArchivesAndTheAdaptersAreDeployed() {
    assertThat(deployed("postern-distribution", ".tar.gz")).isNotEmptyFile();
    assertThat(deployed("postern-distribution", ".zip")).isNotEmptyFile();
    assertThat(deployed("postern-resource-adapter", ".rar")).isNotEmptyFile();
    assertThat(deployed("postern-resource-adapter-javax", ".rar")).isNotEmptyFile();
  }

  @ParameterizedTest
  @MethodSource("artifactsOfTheBom")
  void aLibraryHasItsSourcesJavadocLicenceAndNotice(String artifact) throws IOException {
    assertThat(entries(artifact, "-sources.jar"))
        .anyMatch(name -> name.matches("io/postern/.*/[A-Z]\\w+\\.java"));
    assertThat(entries(artifact, "-javadoc.jar"))
        .anyMatch(name -> name.matches("io/postern/.*/[A-Z]\\w+\\.html"));
    try (ZipFile jar = new ZipFile(deployed(artifact, ".jar").toFile())) {
      assertHolds(jar, "META-INF/LICENSE", "LICENSE");
      assertHolds(jar, "META-INF/NOTICE", "distribution/src/main/NOTICE");
    }
  }

  /** The notice says so. */
  @ParameterizedTest
  @MethodSource("artifactsOfTheBom")
  void onlyTheTransportHoldsNetty(String artifact) throws IOException {
    assertThat(entries(artifact, ".jar").stream().anyMatch(name -> name.contains("/io/netty/")))
        .isEqualTo(artifact.equals("postern-transport"));
  }

  @Test
  void aProjectNeedsOnlyTheClient(@TempDir Path work) throws Exception {
    Path shop = work.resolve("shop");
    String libraries = build(shop);
    assertThat(libraries.split(File.pathSeparator))
        .extracting(jar -> Path.of(jar).getFileName().toString())
        .allMatch(
            jar ->
                jar.matches(
                    "(postern-(provider|transport)|slf4j-api|jakarta.jms-api|jspecify)-.*"));

    String path = "target/classes" + File.pathSeparator + libraries;
    try (ServerProcess server = new ServerProcess("QM1", work).start()) {
      assertThat(java(shop, "-cp", path, "shop.Shop", server.url())).contains("Got order 1");
      assertThat(java(shop, "-p", path, "-m", "shop/shop.Shop", server.url()))
          .contains("Got order 1");
    }
  }

  /** A plain jar beside a relocated one would fail on the first call that passes a Netty type. */
  @Test
  void theServerRunsBesideTheOtherLibraries(@TempDir Path work) throws Exception {
    Path shop = work.resolve("shop");
    String libraries = build(shop, "-Peverything");
    assertThat(java(shop, "-cp", libraries, "io.postern.server.Postern", "demo"))
        .contains("Every step was checked");
    assertThat(libraries).doesNotContain("-plain.jar", "netty-", "slf4j-simple");
  }

  /** Compiles the outside project in this folder, and gives the class path of its libraries. */
  private static String build(Path shop, String... options) throws Exception {
    List<String> arguments = new ArrayList<>(List.of(options));
    arguments.add("-Dpostern.version=" + VERSION);
    arguments.add("-Dreleases=" + releases.toUri());
    arguments.add("-Dmdep.outputFile=libraries");
    arguments.add(PLUGIN + "compiler-plugin:3.16.0:compile");
    arguments.add(PLUGIN + "dependency-plugin:3.11.0:build-classpath");
    maven(copy(Path.of("src/test/resources/outside"), shop), arguments.toArray(String[]::new));
    return Files.readString(shop.resolve("libraries"));
  }

  private static void assertHolds(ZipFile jar, String name, String original) throws IOException {
    ZipEntry entry = jar.getEntry(name);
    assertThat(entry).as(name).isNotNull();
    assertThat(jar.getInputStream(entry))
        .asString(UTF_8)
        .isEqualTo(Files.readString(Program.root().resolve(original)));
  }

  private static List<String> entries(String artifact, String ending) throws IOException {
    try (ZipFile jar = new ZipFile(deployed(artifact, ending).toFile())) {
      return jar.stream().map(ZipEntry::getName).toList();
    }
  }

  private static Path deployed(String artifact, String ending) {
    return releases.resolve(
        "io/postern/%1$s/%2$s/%1$s-%2$s%3$s".formatted(artifact, VERSION, ending));
  }

  private static void linkAllBut(String name, Path from, Path to) throws IOException {
    Files.createDirectories(to);
    for (Path child : childrenBut(Set.of(name), from)) {
      LINKS.add(Files.createSymbolicLink(to.resolve(child.getFileName()), child));
    }
  }

  private static Path copy(Path from, Path to) throws IOException {
    Files.copy(from, to);
    if (Files.isDirectory(from)) {
      for (Path child : childrenBut(NOT_SOURCE, from)) {
        copy(child, to.resolve(child.getFileName()));
      }
    }
    return to;
  }

  private static List<Path> childrenBut(Set<String> names, Path parent) throws IOException {
    try (Stream<Path> children = Files.list(parent)) {
      return children.filter(child -> !names.contains(child.getFileName().toString())).toList();
    }
  }

  private static String java(Path directory, String... arguments) {
    try (Program run =
        new Program(Program.java(List.of(arguments)).directory(directory.toFile()))) {
      return run.awaitSuccess();
    }
  }

  private static void maven(Path project, String... arguments) throws Exception {
    String program = Path.of(System.getProperty("postern.maven"), "bin", "mvn").toString();
    ProcessBuilder builder = new ProcessBuilder(program, "--batch-mode", "--quiet");
    builder.command().add("-Dmaven.repo.local=" + local);
    builder.command().addAll(List.of(arguments));
    builder.environment().merge("MAVEN_OPTS", " -XX:TieredStopAtLevel=1", String::concat);
    try (Program maven = new Program(builder.directory(project.toFile()))) {
      // A whole build may take longer than a Program is given. JUnit's timeout still applies.
      maven.handle().onExit().get();
      maven.awaitSuccess();
    }
  }
}
