package io.postern.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.server.testing.Program;
import io.postern.server.testing.ServerProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

/** Installs the client in a repository of its own, and builds a project elsewhere against it. */
@Tag("long")
class InstalledClientIT {
  private static final String VERSION = System.getProperty("postern.version");
  private static final String PLUGIN = "org.apache.maven.plugins:maven-";

  @TempDir Path folder;

  @Test
  void aProjectNeedsOnlyTheClient() throws IOException {
    Path shop = folder.resolve("shop");
    FileSystemUtils.copyRecursively(Path.of("src/test/resources/outside"), shop);
    Path parent = Program.root().resolve("pom.xml");
    maven(PLUGIN + "install-plugin:3.1.4:install-file", "-Dfile=" + parent, "-DpomFile=" + parent);
    install("transport");
    install("provider", "sources", "javadoc");
    maven(
        PLUGIN + "compiler-plugin:3.16.0:compile",
        PLUGIN + "dependency-plugin:3.9.0:copy-dependencies");

    assertThat(shop.resolve("target/dependency").toFile().list())
        .contains("postern-provider-" + VERSION + ".jar")
        .allMatch(
            jar ->
                jar.matches(
                    "(postern-(provider|transport)|slf4j-api|jakarta.jms-api|jspecify)-.*"));
    String classPath = "target/classes" + File.pathSeparator + "target/dependency/*";
    String modulePath = "target/classes" + File.pathSeparator + "target/dependency";
    try (ServerProcess server = new ServerProcess("QM1", folder).start()) {
      assertOrders(shop, "-cp", classPath, "shop.Shop", server.url());
      assertOrders(shop, "-p", modulePath, "-m", "shop/shop.Shop", server.url());
    }
    assertThat(entries("sources")).contains("io/postern/jms/PosternConnectionFactory.java");
    assertThat(entries("javadoc")).contains("io/postern/jms/PosternConnectionFactory.html");
  }

  private static void assertOrders(Path shop, String... arguments) {
    try (Program run = new Program(Program.java(List.of(arguments)).directory(shop.toFile()))) {
      assertThat(run.awaitSuccess()).contains("Got order 1");
    }
  }

  private void install(String module, String... attached) {
    Path built = Program.root().resolve(module + "/target/postern-" + module + "-" + VERSION);
    List<String> arguments = new ArrayList<>();
    arguments.add(PLUGIN + "install-plugin:3.1.4:install-file");
    arguments.add("-DpomFile=" + Program.root().resolve(module + "/pom.xml"));
    arguments.add("-Dfile=" + built + ".jar");
    for (String classifier : attached) {
      arguments.add("-D%s=%s-%s.jar".formatted(classifier, built, classifier));
    }
    maven(arguments.toArray(String[]::new));
  }

  private List<String> entries(String classifier) throws IOException {
    String file = "repository/io/postern/postern-provider/%1$s/postern-provider-%1$s-%2$s.jar";
    try (JarFile jar = new JarFile(folder.resolve(file.formatted(VERSION, classifier)).toFile())) {
      return jar.stream().map(JarEntry::getName).toList();
    }
  }

  private void maven(String... arguments) {
    String program = Path.of(System.getProperty("postern.maven"), "bin", "mvn").toString();
    ProcessBuilder builder = new ProcessBuilder(program, "--batch-mode", "--quiet");
    builder.command().add("-Dpostern.version=" + VERSION);
    builder.command().add("-Dcache=" + Path.of(System.getProperty("postern.repository")).toUri());
    builder.command().add("-Dmaven.repo.local=" + folder.resolve("repository"));
    builder.command().addAll(List.of(arguments));
    builder.environment().merge("MAVEN_OPTS", " -XX:TieredStopAtLevel=1", String::concat);
    try (Program maven = new Program(builder.directory(folder.resolve("shop").toFile()))) {
      maven.awaitSuccess();
    }
  }
}
