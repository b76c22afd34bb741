package io.postern.server.http;

import static org.awaitility.Awaitility.await;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import io.postern.server.testing.Ports;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ThrowingRunnable;

/** Headless Chromium, driven over the WebDriver protocol by the chromedriver on the PATH. */
final class Browser implements AutoCloseable {
  static final String ENTER = "\n";
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Process driver;
  private String base;

  Browser(Path folder) throws IOException {
    int port = Ports.reserve();
    base = "http://127.0.0.1:" + port;
    driver =
        new ProcessBuilder("chromedriver", "--port=" + port)
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("chromedriver.log").toFile())
            .start();
    try {
      eventually(() -> call("GET", "/status", null));
      Map<String, ?> wanted = Map.of("goog:chromeOptions", Map.of("args", flags(folder)));
      JsonElement session =
          call("POST", "/session", Map.of("capabilities", Map.of("alwaysMatch", wanted)));
      base += "/session/" + session.getAsJsonObject().get("sessionId").getAsString();
    } catch (RuntimeException e) {
      driver.destroy();
      throw e;
    }
  }

  private static List<String> flags(Path folder) {
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-features=MediaRouter",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--hide-scrollbars",
                "--window-size=1360,1040",
                "--user-data-dir=" + folder.resolve("profile")));
    if (System.getProperty("user.name").equals("root")) {
      flags.add("--no-sandbox");
    }
    return flags;
  }

  private JsonElement call(String method, String path, Object body) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(base + path))
            .method(
                method,
                body == null
                    ? BodyPublishers.noBody()
                    : BodyPublishers.ofString(new Gson().toJson(body)))
            .build();
    try {
      HttpResponse<String> answer = client.send(request, BodyHandlers.ofString());
      if (answer.statusCode() != 200) {
        throw new IllegalStateException(path + ": " + answer.body());
      }
      return JsonParser.parseString(answer.body()).getAsJsonObject().get("value");
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  static void eventually(ThrowingRunnable step) {
    await().atMost(PATIENCE).pollDelay(Duration.ZERO).ignoreExceptions().untilAsserted(step);
  }

  void open(String url) {
    call("POST", "/url", Map.of("url", url));
  }

  /** Runs the body of a function, and gives what it returns or promises, as text. */
  String run(String script, Object... arguments) {
    return call("POST", "/execute/sync", Map.of("script", script, "args", arguments)).getAsString();
  }

  String text() {
    return run("return document.body.innerText");
  }

  private String find(String xpath) {
    JsonElement found = call("POST", "/element", Map.of("using", "xpath", "value", xpath));
    return "/element/" + found.getAsJsonObject().asMap().values().iterator().next().getAsString();
  }

  void click(String xpath) {
    eventually(() -> call("POST", find(xpath) + "/click", Map.of()));
  }

  void type(String xpath, String keys) {
    eventually(() -> call("POST", find(xpath) + "/clear", Map.of()));
    call("POST", find(xpath) + "/value", Map.of("text", keys));
  }

  void enterFrame() {
    call("POST", "/frame", Map.of("id", 0));
  }

  /** Saves a picture under target/console. */
  void screenshot(String name) throws IOException {
    Path folder = Files.createDirectories(Path.of("target", "console"));
    byte[] png = Base64.getDecoder().decode(call("GET", "/screenshot", null).getAsString());
    Files.write(folder.resolve(name + ".png"), png);
  }

  @Override
  public void close() {
    try {
      call("DELETE", "", null);
    } finally {
      driver.destroy();
      driver.onExit().join();
    }
  }
}
