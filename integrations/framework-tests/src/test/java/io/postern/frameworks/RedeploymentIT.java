package io.postern.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.QueueManager;
import io.postern.server.testing.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An application that bundles the published jars leaves nothing behind in its server's JVM. */
class RedeploymentIT {
  private static final String CLASSES = "target/test-classes";

  @TempDir Path folder;

  @Test
  void asAClient() throws IOException {
    try (var manager = QueueManager.builder().data(folder).listen(0).start()) {
      assertLeavesNothing(PublishedJars.EMBEDDED, Deployment.class, manager.url());
    }
  }

  @Test
  void asAClientOverTls() throws IOException {
    Path keys = folder.resolve("keys");
    String options =
        "-J-XX:TieredStopAtLevel=1 -genkeypair -keyalg EC -keystore keys -dname CN=qm -ext san=ip:127.0.0.1 -storepass secret";
    ProcessBuilder keytool =
        new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    keytool.command().addAll(List.of(options.split(" ")));
    try (Program run = new Program(keytool.directory(folder.toFile()))) {
      run.awaitSuccess();
    }
    var builder = QueueManager.builder().data(folder.resolve("data")).keyStore(keys, "secret");
    try (var manager = builder.listen(0).start()) {
      String url = "tls://127.0.0.1:%s?trustStore=%s&trustStorePassword=secret";
      assertLeavesNothing(
          PublishedJars.EMBEDDED, Deployment.class, url.formatted(manager.port(), keys));
    }
  }

  @Test
  void asAResourceAdapter() throws IOException {
    try (var manager = QueueManager.builder().data(folder).listen(0).start()) {
      assertLeavesNothing(PublishedJars.ADAPTER, AdapterDeployment.class, manager.url());
    }
  }

  @Test
  void withAnEmbeddedQueueManager() {
    assertLeavesNothing(PublishedJars.EMBEDDED, Deployment.class, folder.toString());
  }

  @Test
  void withAQueueManagerThatItsUrlStarts() {
    assertLeavesNothing(Program.jar().toString(), Deployment.class, "vm://QM1?data=" + folder);
  }

  private static void assertLeavesNothing(String jars, Class<?> application, String place) {
    List<String> command =
        List.of(
            // The JDK's caches hold classes softly, which is no leak.
            "-XX:SoftRefLRUPolicyMSPerMB=0",
            "-cp",
            CLASSES,
            Container.class.getName(),
            PublishedJars.join(CLASSES, jars),
            application.getName(),
            place);
    try (Program container = new Program(Program.java(command))) {
      assertThat(container.awaitSuccess()).contains("Faults: []").doesNotContain("Exception");
    }
  }
}
