package io.postern.frameworks;

import static io.postern.frameworks.PublishedJars.join;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.epoll.Epoll;
import io.netty.util.Version;
import io.postern.manager.QueueManager;
import io.postern.server.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The published jars beside an application's own Netty, and on its module path. */
class SharedJvmIT {
  @TempDir Path folder;

  @Test
  @EnabledOnOs(OS.LINUX)
  void nettyFourOneAndPosternEachLoadTheirOwnNativeTransport() {
    String jars = join("target/test-classes", "target/netty-4.1/*", PublishedJars.EMBEDDED);

    assertThat(run("-cp", jars, BesideNetty.class.getName(), folder.toString()))
        .contains("Netty 4.1.", "/libnetty_transport_native_epoll")
        .contains("/libio_postern_shaded_netty_transport_native_epoll");
  }

  /** Uses both, and prints which native libraries that loaded. */
  static final class BesideNetty {
    public static void main(String[] arguments) throws IOException {
      Epoll.ensureAvailability();
      System.out.println("Netty " + Version.identify().get("netty-common").artifactVersion());
      Deployment.main(arguments);
      Files.readAllLines(Path.of("/proc/self/maps")).stream()
          .filter(line -> line.contains("netty"))
          .forEach(System.out::println);
    }
  }

  @Test
  void theClientRunsAsAModuleWithNoFlags() throws IOException {
    String sources = "src/test/resources/outside/src/main/java/";
    String path =
        compile(PublishedJars.CLIENT, sources + "module-info.java", sources + "shop/Shop.java");

    try (var manager = QueueManager.builder().data(folder.resolve("data")).listen(0).start()) {
      assertThat(run("-p", path, "-m", "shop/shop.Shop", manager.url())).contains("Got order 1");
    }
  }

  @Test
  void theEmbeddedQueueManagerRunsAsAModuleWithNoFlags() throws IOException {
    Path descriptor =
        Files.writeString(
            folder.resolve("module-info.java"),
            "module shop { requires io.postern.provider; requires io.postern.manager; }");
    String source = "src/test/java/io/postern/frameworks/Deployment.java";
    String path = compile(PublishedJars.EMBEDDED, descriptor.toString(), source);
    String main = "shop/" + Deployment.class.getName();

    assertThat(run("-p", path, "-m", main, folder + "/built")).contains("Done");
    assertThat(run("-p", path, "-m", main, "vm://QM1?data=" + folder + "/url")).contains("Done");
  }

  /** Returns the module path with the result on it. */
  private String compile(String jars, String descriptor, String source) {
    String classes = folder.resolve("classes").toString();
    ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
    assertThat(javac.run(System.out, System.err, "-p", jars, "-d", classes, descriptor, source))
        .isZero();
    return join(classes, jars);
  }

  private static String run(String... arguments) {
    try (Program program = new Program(Program.java(List.of(arguments)))) {
      return program.awaitSuccess();
    }
  }
}
