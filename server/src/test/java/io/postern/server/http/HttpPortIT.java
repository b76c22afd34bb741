package io.postern.server.http;

import static io.postern.server.http.Served.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import io.postern.server.testing.Ports;
import io.postern.server.testing.ServerProcess;
import java.io.IOException;
import java.io.InputStream;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HttpPortIT {
  private static String get(String url) throws IOException {
    try (InputStream body = URI.create(url).toURL().openStream()) {
      return new String(body.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  private static HttpResponse<String> post(
      HttpClient client, String url, Map<String, String> fields, String key) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url))
            .header("Content-Type", "application/json")
            .header(ConsoleAuthenticator.KEY_HEADER, key)
            .POST(BodyPublishers.ofString(new Gson().toJson(fields)))
            .build();
    return client.send(request, BodyHandlers.ofString());
  }

  private static void defineAQueueInTheConsole(String url, Path data) throws Exception {
    HttpClient client = HttpClient.newBuilder().cookieHandler(new CookieManager()).build();
    Map<String, String> token = Map.of("password", Files.readString(data.resolve("admin.token")));
    String key = json(post(client, url + "/api/login", token, "none")).get("key").getAsString();
    json(post(client, url + "/api/mqsc", Map.of("script", "DEFINE QLOCAL(TYPED)"), key));
  }

  @Test
  void theJarServesHttpOnlyWhenAskedTo(@TempDir Path folder) throws Exception {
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
      defineAQueueInTheConsole(url, server.data());
      server.stop();
      assertThat(server.log())
          .contains("The console is at " + url, "Logged in to the console", "QLOCAL(TYPED)")
          .doesNotContain("from vm");
    }
  }
}
