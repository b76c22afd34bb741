package io.postern.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.Headers;
import io.postern.manager.security.PasswordHash;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who may use which route. The routes are the server's own list, so a new one is tested too. */
class AccessTest {
  private static final String LOGIN = "POST /api/login";
  private static final String QUERY = "?name=Q&queue=Q&action=delete";
  private static final String BODY =
      "{\"queue\":\"Q\",\"action\":\"delete\","
          + "\"script\":\"DISPLAY QMGR\",\"user\":\"ada\",\"password\":\"right\"}";

  /** Only ever the stated sender of a request that is handed straight to the site. */
  private static final String OTHER_MACHINE = "192.0.2.1";

  private static Served served;

  @BeforeAll
  static void start(@TempDir Path data) throws IOException {
    served = new Served("ACCESS", data);
    served.manager.mqsc("DEFINE QLOCAL(Q)");
    served.manager.mqsc(
        "DEFINE AUTHINFO(QUICK) AUTHTYPE(IDPWOS) FAILDLAY(0)\nALTER QMGR CONNAUTH(QUICK)");
    define("ada", "right", "YES");
    define("app", "plain", "NO");
    define("viewer", "eyes", "READONLY");
  }

  private static void define(String user, String password, String admin) {
    served.manager.mqsc(
        "DEFINE USER('%s') PWHASH('%s') ADMIN(%s) REPLACE"
            .formatted(user, PasswordHash.of(password, 1), admin));
  }

  @AfterAll
  static void stop() {
    served.close();
  }

  static Stream<String> allButHealth() {
    return served.web.routes().routes().stream().filter(route -> !route.startsWith("GET /health"));
  }

  static Stream<String> behindLogin() {
    return allButHealth().filter(route -> !List.of(LOGIN, "GET /metrics").contains(route));
  }

  private static int status(String route, String... headers) {
    return served.send(route + QUERY, BODY, headers).statusCode();
  }

  /** The one query and body of these tests name no subscription or branch, and are no export. */
  private static int whenAdmitted(String route) {
    return Map.of("GET /api/subscription", 404, "POST /api/resolve", 400, "POST /api/import", 400)
        .getOrDefault(route, 200);
  }

  private static String basic(String pair) {
    return "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
  }

  @ParameterizedTest
  @MethodSource("behindLogin")
  void aRouteNeedsBothHalvesOfOneLiveSession(String route) throws IOException {
    String[] one = served.logIn("", served.token());
    String[] other = served.logIn("ada", "right");
    assertThat(status(route)).isEqualTo(401);
    assertThat(status(route, one[0], one[1])).isEqualTo(401);
    assertThat(status(route, one[2], one[3])).isEqualTo(401);
    assertThat(status(route, one[0], one[1], other[2], other[3])).isEqualTo(401);
    assertThat(status(route, "Authorization", basic("ada:right"))).isEqualTo(401);
    assertThat(status(route, other)).isEqualTo(whenAdmitted(route));
    assertThat(status("POST /api/logout", one)).isEqualTo(200);
    assertThat(status(route, one)).isEqualTo(401);
  }

  static Stream<String> actions() {
    return behindLogin().filter(route -> route.matches("POST /api/(?!logout|mqsc).*"));
  }

  @ParameterizedTest
  @MethodSource("actions")
  void aReadOnlyUserIsRefusedEveryAction(String route) {
    assertThat(status(route, served.logIn("viewer", "eyes"))).isEqualTo(403);
  }

  @ParameterizedTest
  @ValueSource(strings = {"messages", "body", "export"})
  void aReadOnlyUserSeesNoMessageWithoutTheRightToBrowse(String name) {
    String[] admin = served.logIn("ada", "right");
    served.manager.mqsc("DEFINE QLOCAL(PRIVATE) REPLACE");
    served.send("POST /api/send", Map.of("queue", "PRIVATE", "text", "classified"), admin);
    String route = "GET /api/" + name + "?queue=PRIVATE";
    assertThat(served.send(route, "", admin).body()).contains("classified");
    assertThat(served.send(route, "", served.logIn("viewer", "eyes")).body())
        .contains("2035")
        .doesNotContain("classified");
  }

  /** A request with all the credentials there are, so that only its provenance can refuse it. */
  private static WebResponse handOver(String route, String peer, boolean secure, String... more)
      throws IOException {
    String[] session = served.logIn("ada", "right");
    Headers headers = new Headers();
    headers.set("Host", "localhost:1");
    headers.set("Content-Type", "application/json");
    headers.set("Authorization", basic("ada:right"));
    for (String[] pairs : List.of(session, more)) {
      for (int i = 0; i < pairs.length; i += 2) {
        headers.set(pairs[i], pairs[i + 1]);
      }
    }
    String[] parts = route.split(" ");
    return served
        .web
        .routes()
        .answer(
            new WebRequest(
                parts[0],
                URI.create(parts[1] + QUERY),
                headers,
                new ByteArrayInputStream(BODY.getBytes(UTF_8)),
                InetAddress.getByName(peer),
                secure));
  }

  @ParameterizedTest
  @MethodSource("allButHealth")
  @ValueSource(strings = "GET /")
  void anotherOriginAReboundNameAndClearTextFromAfarAreRefused(String route) throws IOException {
    String here = "127.0.0.1";
    assertThat(handOver(route, here, false, "Origin", "http://localhost:1").status())
        .isEqualTo(whenAdmitted(route));
    assertThat(handOver(route, OTHER_MACHINE, true, "Host", "mq.example").status())
        .isEqualTo(whenAdmitted(route));
    assertThat(handOver(route, OTHER_MACHINE, false).status()).isEqualTo(403);
    for (String origin : List.of("http://localhost:2", "https://localhost:1", "null")) {
      assertThat(handOver(route, here, false, "Origin", origin).status()).isEqualTo(403);
    }
    for (String host : List.of("mq.example:1", "localhost.example", "127.0.0.1.example", "")) {
      assertThat(handOver(route, here, false, "Host", host).status()).isEqualTo(403);
    }
  }

  @Test
  void theTokenWorksOnlyFromThisMachine() throws IOException {
    String[] bearer = {"Authorization", "Bearer " + served.token()};
    assertThat(handOver("GET /metrics", "::1", true, bearer).status()).isEqualTo(200);
    assertThat(handOver("GET /metrics", OTHER_MACHINE, true, bearer).status()).isEqualTo(401);
  }

  @Test
  void healthIsOpenAndSaysOneWord() throws IOException {
    assertThat(served.send("GET /health", "").body()).isEqualTo("{\"status\":\"UP\"}");
    assertThat(served.send("HEAD /health", "").statusCode()).isEqualTo(200);
    assertThat(handOver("GET /health", OTHER_MACHINE, false).status()).isEqualTo(200);
  }

  @Test
  void onceAUserIsDefinedMetricsNeedAnAdministrator() {
    HttpResponse<String> anonymous = served.send("GET /metrics", "");
    assertThat(anonymous.statusCode()).isEqualTo(401);
    assertThat(anonymous.headers().firstValue("WWW-Authenticate")).isPresent();
    assertThat(status("GET /metrics", "Authorization", basic("ada:right"))).isEqualTo(200);
    assertThat(status("GET /metrics", "Authorization", basic("app:plain"))).isEqualTo(401);
    assertThat(status("GET /metrics", "Authorization", "Bearer wrong")).isEqualTo(401);
    assertThat(status("GET /metrics", "Authorization", "Digest x")).isEqualTo(401);
    assertThat(status("GET /metrics", "Authorization", "Basic %")).isEqualTo(400);
  }

  @Test
  void onlyAnAdministratorLogsIn() throws IOException {
    assertThat(served.tryLogin("ada", "wrong").statusCode()).isEqualTo(401);
    assertThat(served.tryLogin("", "").statusCode()).isEqualTo(401);
    assertThat(served.tryLogin("app", "plain").statusCode()).isEqualTo(401);
    String wholeFile = Files.readString(served.manager.dataFolder().path().resolve("admin.token"));
    assertThat(served.tryLogin("", wholeFile).headers().firstValue("Set-Cookie").orElseThrow())
        .contains("HttpOnly", "SameSite=Strict");
  }

  @ParameterizedTest
  @CsvSource({"his, NO", "changed, YES"})
  void aSessionEndsWithItsUsersAuthorityOrPassword(String password, String admin) {
    define("bob", "his", "YES");
    String[] session = served.logIn("bob", "his");
    assertThat(status("GET /api/queues", session)).isEqualTo(200);
    define("bob", password, admin);
    assertThat(status("GET /api/queues", session)).isEqualTo(401);
  }

  @Test
  void guessingIsThrottled() {
    define("eve", "hers", "YES");
    assertThat(
            Stream.generate(() -> served.tryLogin("eve", "guess").body())
                .limit(20)
                .filter(body -> body.contains("Too many logins"))
                .findFirst())
        .isPresent();
  }

  @Test
  void withoutUsersMetricsAreOpenOnlyToThisMachine(@TempDir Path data) throws IOException {
    try (Served open = new Served("OPEN", data)) {
      assertThat(open.send("GET /metrics", "").statusCode()).isEqualTo(200);
      WebRequest fromAfar =
          new WebRequest(
              "GET",
              URI.create("/metrics"),
              new Headers(),
              InputStream.nullInputStream(),
              InetAddress.getByName(OTHER_MACHINE),
              true);
      assertThat(open.web.routes().answer(fromAfar).status()).isEqualTo(401);
      assertThat(open.tryLogin("anyone", "").statusCode()).isEqualTo(401);
    }
  }

  @Test
  void sessionsAreBoundedInTimeAndNumber() {
    AtomicLong now = new AtomicLong(Long.MAX_VALUE); // A monotonic clock may wrap round.
    ConsoleSessions sessions = new ConsoleSessions(now::get);
    List<ConsoleSessions.Session> opened =
        Stream.generate(() -> sessions.open(new Credentials("a", "b")))
            .limit(ConsoleSessions.MAX_SESSIONS + 1)
            .toList();
    assertThat(opened.stream().filter(one -> sessions.find(one.key(), one.cookie()).isPresent()))
        .containsExactlyElementsOf(opened.subList(1, opened.size()));
    now.addAndGet(ConsoleSessions.LIFETIME.toNanos());
    assertThat(opened).noneMatch(one -> sessions.find(one.key(), one.cookie()).isPresent());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"GET /", "GET /app.js", "GET /api/queues", "GET /missing", "OPTIONS /api/mqsc"})
  void everyAnswerForbidsFramesAndForeignScripts(String route) {
    Map<String, List<String>> headers = served.send(route, "").headers().map();
    assertThat(headers.get("Content-Security-Policy").get(0))
        .contains("frame-ancestors 'none'", "script-src 'self';");
    assertThat(headers.get("X-Content-Type-Options")).containsExactly("nosniff");
    assertThat(headers.get("Access-Control-Allow-Origin")).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/../WebRoutes.class",
        "/%2e%2e/WebRoutes.class",
        "/x/../app.js",
        "/none.js",
        "/a.txt"
      })
  void onlyTheConsolesOwnFilesAreServed(String path) {
    assertThat(served.send("GET " + path, "").statusCode()).isEqualTo(404);
  }

  @Test
  void aBodyMustBeSmallJson() {
    String[] session = served.logIn("ada", "right");
    String longest = BODY + " ".repeat(ConsoleRoutes.MAX_REQUEST_BYTES - BODY.length());
    assertThat(served.send("POST /api/mqsc", longest, session).statusCode()).isEqualTo(200);
    assertThat(served.send("POST /api/mqsc", longest + " ", session).statusCode()).isEqualTo(413);
    assertThat(
            served
                .send(LOGIN, BODY + " ".repeat(ConsoleAuthenticator.MAX_LOGIN_BYTES))
                .statusCode())
        .isEqualTo(413);
    assertThat(status(LOGIN, "Content-Type", "text/plain")).isEqualTo(415);
    assertThat(status("GET /api/mqsc", session)).isEqualTo(405);
    for (String bad : List.of("{", "7", "[".repeat(5000), "{\"user\":{}}", "{\"a\":1,\"a\":2}")) {
      assertThat(served.send(LOGIN, bad).statusCode()).as(bad).isEqualTo(400);
    }
  }
}
