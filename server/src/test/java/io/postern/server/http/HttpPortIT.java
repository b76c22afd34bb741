package io.postern.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.server.testing.Ports;
import io.postern.server.testing.ServerProcess;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HttpPortIT {
  private static String get(String url) throws IOException {
    try (InputStream body = URI.create(url).toURL().openStream()) {
      return new String(body.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  @Test
  void theJarServesHttpOnlyWhenAskedTo(@TempDir Path folder) throws IOException {
    Path loaded = folder.resolve("classes.log");
    try (ServerProcess server =
        new ServerProcess("WEB", folder).jvmOptions("-Xlog:class+load:file=" + loaded)) {
      server.start().stop();
      assertThat(Files.readAllLines(loaded))
          .anyMatch(line -> line.contains("io.postern.manager.core.Core "))
          .noneMatch(
              line -> line.matches(".*(io\\.micrometer|httpserver|postern\\.server\\.http).*"));

      int port = Ports.reserve();
      String url = "http://127.0.0.1:" + port;
      server.options("--http-port", String.valueOf(port)).start();
      assertThat(get(url + "/health")).contains("UP");
      assertThat(get(url + "/metrics")).contains("postern_queue_depth{qmgr=\"WEB\"");
      assertThat(get(url + "/")).contains("<title>Postern</title>");
      server.stop();
      assertThat(server.log()).contains("The console is at " + url);
    }
  }
}
