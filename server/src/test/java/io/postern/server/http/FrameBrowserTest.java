package io.postern.server.http;

import static io.postern.server.http.Browser.ENTER;
import static io.postern.server.http.Browser.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.postern.manager.QueueManager;
import io.postern.manager.security.PasswordHash;
import io.postern.server.testing.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What surrounds every page: logins, roles, and a queue manager that does not answer. */
class FrameBrowserTest extends ConsoleInBrowser {
  private final int port = Ports.reserve();

  @Override
  Served serve() throws IOException {
    return new Served(QueueManager.builder("QM1").data(folder).listen(0).start(), port);
  }

  @BeforeEach
  void logInByToken() throws IOException {
    logIn("", served.token());
  }

  private void define(String user, String password, String admin) {
    mqsc(
        "DEFINE USER('%s') PWHASH('%s') ADMIN(%s) REPLACE"
            .formatted(user, PasswordHash.of(password, 1), admin));
  }

  @Test
  void aLogoutNeedsNoReasonAndAWrongPasswordGetsOne() throws IOException {
    press("Log out");
    expect("Password or token");
    assertThat(browser.texts(".notice")).isEmpty();
    browser.type(PASSWORD, "wrong" + ENTER);
    expect("password is wrong");
    browser.screenshot("login");
  }

  @Test
  void aRestartIsGivenAsTheReasonForANewLoginWhichReturnsToThePage() throws IOException {
    visit("triggers", "No queue has TRIGGER.");
    served.close();
    expect("The queue manager is not answering.");
    served = serve();
    expect("Password or token", "The queue manager has restarted");
    browser.type(PASSWORD, served.token() + ENTER);
    expect("No queue has TRIGGER.");
  }

  @Test
  void soIsAChangedPassword() {
    define("ada", "old", "YES");
    logIn("ada", "old");
    define("ada", "new", "YES");
    expect("Password or token", "your login is now refused");
  }

  @Test
  void aFrozenQueueManagerIsShownInViewUntilItAnswersAgain() {
    mqsc(numbered("DEFINE QLOCAL(ROW", 40).stream().collect(Collectors.joining(")\n", "", ")")));
    visit("queues", "ROW139");
    browser.run("scrollTo(0, document.body.scrollHeight); return ''");
    whileFrozen(
        () -> {
          expect("The queue manager is not answering. This page is as it was at");
          assertThat(browser.inView("h1")).isFalse();
          assertThat(browser.inView("main > .notice")).isTrue();
          assertThat(browser.texts(".stale")).hasSize(1);
        });
    eventually(() -> assertThat(browser.text()).doesNotContain("not answering"));
  }

  @Test
  void aReadOnlyUserSeesStatusAndIsOfferedNoAction() {
    mqsc("DEFINE QLOCAL(WATCHED)");
    define("watcher", "eyes", "READONLY");
    visit("queue/WATCHED", "Send a message…", "Delete all…", "Start tracing");
    logIn("watcher", "eyes");
    visit("queue/WATCHED", "watcher, read-only", "Depth", "Nobody has it open.", "2035");
    assertThat(browser.texts("main button")).containsExactly("Browse");
    visit("mqsc", "Shift+Enter");
    browser.type(
        "//textarea", "DISPLAY QSTATUS(WATCHED)" + ENTER + "DELETE QLOCAL(WATCHED)" + ENTER);
    expect("CURDEPTH(0)", "2035");
    assertThat(mqsc("DISPLAY QLOCAL(*)")).contains("WATCHED");
  }

  /** Another port is the hardest case: it is the same site, so the browser offers the cookie. */
  @Test
  void anotherOriginCanNeitherDriveNorReadNorFrameIt() throws IOException {
    String console = served.web.url();
    String key = browser.run("return localStorage.getItem('postern-key')");
    String attempt =
        """
        const [base, key, name] = arguments;
        const body = JSON.stringify({ script: `DEFINE QLOCAL(${name})` });
        const headers = { 'Content-Type': 'application/json', 'X-Postern-Key': key };
        const tell = (path, options) => fetch(base + path, { credentials: 'include', ...options })
          .then((answer) => answer.ok, () => false);
        return Promise.all([
          tell('/api/mqsc', { method: 'POST', body, headers }),
          tell('/api/mqsc', { method: 'POST', body, mode: 'no-cors' }),
          tell('/api/queues', { headers }),
          tell('/health', {}),
        ]).then(String);
        """;
    assertThat(browser.run(attempt, console, key, "OURS")).isEqualTo("true,false,true,true");
    HttpServer other =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    other.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "text/html");
            exchange.sendResponseHeaders(200, 0);
            exchange
                .getResponseBody()
                .write(("<iframe src=" + console + "></iframe>").getBytes(UTF_8));
          }
        });
    other.start();
    try {
      browser.open("http://127.0.0.1:" + other.getAddress().getPort());
      assertThat(browser.run(attempt, console, key, "THEIRS")).isEqualTo("false,false,false,false");
      assertThat(mqsc("DISPLAY QLOCAL(*)")).contains("OURS").doesNotContain("THEIRS");
      browser.enterFrame();
      assertThat(browser.run("return location.href")).doesNotStartWith(console);
    } finally {
      other.stop(0);
    }
  }
}
