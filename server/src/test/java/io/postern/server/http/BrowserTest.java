package io.postern.server.http;

import static io.postern.server.http.Browser.ENTER;
import static io.postern.server.http.Browser.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.postern.manager.internal.ManagerInternals;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The console in a real browser, which leaves pictures in target/console. For charts with a past,
 * set the property postern.console.warmUpMs.
 */
@Tag("long")
class BrowserTest {
  private static final String MARKUP = "<img src=x onerror=document.title=1><b>bold</b>";
  private static final String PASSWORD = "//input[@name='password']";

  private static Bank bank;
  private static Browser browser;
  private static String console;

  @BeforeAll
  static void logIn(@TempDir Path folder) throws Exception {
    bank = new Bank(folder);
    console = bank.london.web.url();
    Thread.sleep(Long.getLong("postern.console.warmUpMs", 0));
    browser = new Browser(folder);
    browser.open(console);
    browser.type(PASSWORD, "wrong" + ENTER);
    expect("password is wrong");
    browser.screenshot("login");
    browser.type(PASSWORD, bank.london.token() + ENTER);
    expect("PAYMENTS.IN");
    browser.screenshot("queues");
  }

  @AfterAll
  static void stop() {
    try (Bank closed = bank) {
      if (browser != null) {
        browser.close();
      }
    }
  }

  private static void expect(String... texts) {
    eventually(() -> assertThat(browser.text()).contains(texts));
  }

  private static void visit(String page, String... texts) throws IOException {
    browser.open(console + "/#" + page);
    expect(texts);
  }

  private static int depth(String queue) {
    return ManagerInternals.of(bank.london.manager).status().queues().stream()
        .filter(one -> one.name().equals(queue))
        .mapToInt(one -> one.depth())
        .sum();
  }

  @Test
  void aQueueIsFoundAndBrowsed() throws IOException {
    visit("queues", "FRAUD.CHECK");
    browser.type("//input[@type='search']", "statem");
    eventually(() -> assertThat(browser.text()).doesNotContain("FRAUD.CHECK"));
    browser.click("//a[.='STATEMENTS']");
    expect("Oldest message", "\"currency\": \"EUR\"");
    browser.screenshot("queue");
    browser.click("//button[.='View']");
    expect("Properties", "region");
    browser.screenshot("message");
    browser.click("//button[.='Close']");
    browser.type("//input[@type='search']", "region = 'US'" + ENTER);
    expect("No message matches.");
  }

  @Test
  void deadLettersAreReplayedOneOrAll() throws IOException {
    visit("dead-letters", "Meant for", "REFUNDS");
    browser.screenshot("dead-letters");
    int waiting = depth("REFUNDS");
    int dead = depth("SYSTEM.DEAD.LETTER.QUEUE");
    browser.click("//td//button[.='Replay']");
    expect("Replayed 1 message.");
    assertThat(depth("REFUNDS")).isEqualTo(waiting + 1);
    browser.click("//button[.='Replay all…']");
    browser.click("//dialog//button[.='Replay']");
    expect("No message waits here.");
    assertThat(depth("REFUNDS")).isEqualTo(waiting + dead);
  }

  @Test
  void theMapTriggersAndConnectionsAreLive() throws IOException {
    visit("network", "PARIS.LONDON", "Running", "Retrying", "HOST_NOT_AVAILABLE");
    eventually(
        () ->
            assertThat(browser.run("return document.querySelectorAll('.flow').length"))
                .isNotEqualTo("0"));
    browser.screenshot("network");
    visit("triggers", "Armed", "No monitor");
    browser.screenshot("triggers");
    visit("connections", "ledger", "rates/eur");
    browser.screenshot("connections");
  }

  @Test
  void thePromptRunsMqsc() throws IOException {
    visit("mqsc", "Shift+Enter");
    browser.type("//textarea", "DISPLAY QSTATUS(PAYMENTS.*)" + ENTER);
    expect("CURDEPTH(");
    browser.type("//textarea", "DEFINE QLOCAL(TYPED) MAXDEPTH(many)" + ENTER);
    expect("error");
    browser.type("//textarea", "DEFINE QLOCAL(TYPED)" + ENTER);
    eventually(() -> bank.london.manager.mqsc("DISPLAY QLOCAL(TYPED)"));
    browser.screenshot("mqsc");
  }

  @Test
  void markupStaysText() throws IOException {
    bank.poison(MARKUP);
    visit("queues", "FRAUD.CHECK");
    expectAsText("dead-letters");
    browser.click("//tr[contains(., 'onerror')]//button[.='View']");
    expect("Properties");
    assertNoMarkup();
    browser.click("//button[.='Close']");
    try (JMSContext named = bank.london.connect()) {
      named.setClientID(MARKUP);
      expectAsText("connections");
    }
    expectAsText("queue/" + MARKUP.replace("/", "%2F"));
    visit("mqsc", "Shift+Enter");
    browser.type("//textarea", "ALTER QMGR DESCR('" + MARKUP + "')" + ENTER);
    eventually(() -> assertThat(bank.london.manager.mqsc("DISPLAY QMGR")).contains(MARKUP));
    browser.type("//textarea", "DISPLAY QMGR DESCR" + ENTER);
    expect("DESCR(" + MARKUP + ")");
    assertNoMarkup();
  }

  private static void expectAsText(String page) throws IOException {
    visit(page, MARKUP);
    assertNoMarkup();
  }

  private static void assertNoMarkup() {
    assertThat(browser.run("return document.querySelectorAll('b, [onerror]').length"))
        .isEqualTo("0");
  }

  /** Another port is the hardest case: it is the same site, so the browser offers the cookie. */
  @Test
  void anotherOriginCanNeitherDriveNorReadNorFrameIt() throws IOException {
    visit("queues", "FRAUD.CHECK");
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
          tell('/metrics', {}),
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
      assertThat(bank.london.manager.mqsc("DISPLAY QLOCAL(*)"))
          .contains("OURS")
          .doesNotContain("THEIRS");
      browser.enterFrame();
      assertThat(browser.run("return location.href")).doesNotStartWith(console);
    } finally {
      other.stop(0);
    }
  }
}
