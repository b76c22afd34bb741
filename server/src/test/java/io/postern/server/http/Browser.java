package io.postern.server.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import io.postern.server.testing.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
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
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.support.TypeBasedParameterResolver;

/** Headless Chromium, driven over the WebDriver protocol by the chromedriver on the PATH. */
final class Browser implements AutoCloseable {
  static final String ENTER = "\n";
  static final String UP = "\uE013";
  static final int DESKTOP_WIDTH = 1360;
  static final int PHONE_WIDTH = 390;
  private static final int HEIGHT = 900;
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /** It aims and clicks in one step. WebDriver takes two, and a live page may move between them. */
  private static final String CLICK =
      """
      const [xpath, twice] = arguments;
      const target = document.evaluate(xpath, document).iterateNext();
      if (!target) return 'absent';
      target.scrollIntoView({ block: 'center' });
      const box = target.getClientRects()[0];
      const hit = () => document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
      if (!box || !target.contains(hit())) return 'hidden';
      const click = (detail) =>
        hit()?.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true, detail }));
      click(1);
      return twice
        ? new Promise((done) => setTimeout(done, 100)).then(() => click(2)).then(() => 'clicked')
        : 'clicked';
      """;

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Path folder = Files.createTempDirectory("postern-browser");
  private final Path downloads = Files.createDirectory(folder.resolve("downloads"));
  private final Process driver;
  private String base;

  /** Gives every test that has a Browser parameter the same one, which closes with the run. */
  static final class Shared extends TypeBasedParameterResolver<Browser> {
    @Override
    public Browser resolveParameter(ParameterContext parameter, ExtensionContext context) {
      return context.getRoot().getStore(Namespace.GLOBAL).getOrComputeIfAbsent(Browser.class);
    }
  }

  Browser() throws IOException {
    int port = Ports.reserve();
    base = "http://127.0.0.1:" + port;
    driver =
        new ProcessBuilder("chromedriver", "--port=" + port)
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("chromedriver.log").toFile())
            .start();
    try {
      eventually(() -> call("GET", "/status", null));
      Map<String, ?> preferences =
          Map.of(
              "download.default_directory",
              downloads.toString(),
              "profile.default_content_setting_values.automatic_downloads",
              1,
              "credentials_enable_service",
              false);
      Map<String, ?> wanted =
          Map.of("goog:chromeOptions", Map.of("args", flags(folder), "prefs", preferences));
      JsonElement session =
          call("POST", "/session", Map.of("capabilities", Map.of("alwaysMatch", wanted)));
      base += "/session/" + session.getAsJsonObject().get("sessionId").getAsString();
      resize(DESKTOP_WIDTH);
      // Far from UTC, so that a time which is shown in the browser's zone fails a test.
      devTools("Emulation.setTimezoneOverride", Map.of("timezoneId", "Asia/Kolkata"));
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
    await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .ignoreExceptions()
        .untilAsserted(step);
  }

  private JsonElement devTools(String command, Map<String, ?> parameters) {
    return call("POST", "/goog/cdp/execute", Map.of("cmd", command, "params", parameters));
  }

  void resize(int width) {
    devTools(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", HEIGHT, "deviceScaleFactor", 1, "mobile", false));
  }

  /** Loads a page anew, even if only its fragment differs from the last. */
  void open(String url) {
    call("POST", "/url", Map.of("url", "about:blank"));
    call("POST", "/url", Map.of("url", url));
  }

  /** Runs the body of a function, and gives what it returns or promises, as text. */
  String run(String script, Object... arguments) {
    return call("POST", "/execute/sync", Map.of("script", script, "args", arguments)).getAsString();
  }

  String text() {
    return run("return document.body.innerText");
  }

  /** The visible text of each element that a CSS selector finds and that is shown. */
  List<String> texts(String selector) {
    String script =
        "return JSON.stringify([...document.querySelectorAll(arguments[0])]"
            + ".filter((one) => one.checkVisibility()).map((one) => one.innerText.trim()))";
    return List.of(new Gson().fromJson(run(script, selector), String[].class));
  }

  /** Whether all of the first element that a CSS selector finds is within the window. */
  boolean inView(String selector) {
    return Boolean.parseBoolean(
        run(
            "const box = document.querySelector(arguments[0]).getBoundingClientRect();"
                + " return box.height > 0 && box.top >= 0 && box.bottom <= innerHeight",
            selector));
  }

  private String find(String xpath) {
    JsonElement found = call("POST", "/element", Map.of("using", "xpath", "value", xpath));
    return "/element/" + found.getAsJsonObject().asMap().values().iterator().next().getAsString();
  }

  /** Waits until an element is shown with nothing over it, and clicks it. */
  void click(String xpath) {
    eventually(() -> assertThat(run(CLICK, xpath, false)).as(xpath).isEqualTo("clicked"));
  }

  /** The second click goes to whatever is on the same spot by then. */
  void doubleClick(String xpath) {
    eventually(() -> assertThat(run(CLICK, xpath, true)).as(xpath).isEqualTo("clicked"));
  }

  void type(String xpath, String keys) {
    eventually(() -> call("POST", find(xpath) + "/clear", Map.of()));
    call("POST", find(xpath) + "/value", Map.of("text", keys));
  }

  void choose(String optionXpath) {
    eventually(() -> call("POST", find(optionXpath) + "/click", Map.of()));
  }

  /** Waits for a download, which has its name only once it is whole. */
  Path downloaded(String name) {
    Path file = downloads.resolve(name);
    eventually(() -> assertThat(file).isNotEmptyFile());
    return file;
  }

  void enterFrame() {
    call("POST", "/frame", Map.of("id", 0));
  }

  /** Saves a picture of the page, or of its start if it is very long, under target/console. */
  void screenshot(String name) throws IOException {
    int width = Integer.parseInt(run("return innerWidth"));
    int height = Integer.parseInt(run("return Math.min(2000, document.body.scrollHeight)"));
    Map<String, ?> clip = Map.of("x", 0, "y", 0, "width", width, "height", height, "scale", 1);
    JsonElement picture =
        devTools("Page.captureScreenshot", Map.of("clip", clip, "captureBeyondViewport", true));
    Files.write(
        Files.createDirectories(Path.of("target", "console")).resolve(name + ".png"),
        Base64.getDecoder().decode(picture.getAsJsonObject().get("data").getAsString()));
  }

  @Override
  public void close() throws IOException {
    try {
      call("DELETE", "", null);
    } finally {
      driver.destroy();
      driver.onExit().join();
    }
    // A process of Chromium's that is still ending may add a file, so nothing here may fail.
    try (Stream<Path> files = Files.walk(folder)) {
      files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
    } catch (UncheckedIOException changed) {
      folder.toFile().deleteOnExit();
    }
  }
}
