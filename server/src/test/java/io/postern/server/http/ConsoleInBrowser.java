package io.postern.server.http;

import static io.postern.server.http.Browser.ENTER;
import static io.postern.server.http.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.internal.ManagerInternals;
import io.postern.manager.status.QueueStatus;
import jakarta.jms.JMSContext;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The base of the console's browser tests: a queue manager for the class, and a login to it. */
@Tag("long")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(Browser.Shared.class)
abstract class ConsoleInBrowser {
  static final String PASSWORD = "//input[@name='password']";
  static final String SELECTOR = "//input[@aria-label='Selector']";

  Browser browser;
  Served served;
  Path folder;

  @BeforeAll
  void start(Browser shared, @TempDir Path temporary) throws Exception {
    browser = shared;
    folder = temporary;
    served = serve();
    logIn("", served.token());
  }

  Served serve() throws Exception {
    return new Served("QM1", folder.resolve("QM1"));
  }

  @AfterAll
  void stop() {
    browser.open("about:blank");
    stopServing();
  }

  void stopServing() {
    served.close();
  }

  /** The logo has the same origin as the console, so it can clear an earlier login. */
  void logIn(String user, String password) {
    browser.open(served.web.url() + "/logo.svg");
    browser.run("localStorage.clear(); return ''");
    browser.open(served.web.url());
    browser.type("//input[@name='user']", user);
    browser.type(PASSWORD, password + ENTER);
    expect("Log out", served.manager.name());
  }

  void visit(String page, String... texts) {
    browser.open(served.web.url() + "/#" + page);
    expect(texts);
  }

  void expect(String... texts) {
    eventually(() -> assertThat(browser.text()).contains(texts));
  }

  /** Waits for a row of a table that has all these texts. */
  void expectRow(String... texts) {
    eventually(
        () ->
            assertThat(browser.texts("tbody tr"))
                .anySatisfy(row -> assertThat(row).contains(texts)));
  }

  void expectColumn(String title, String... cells) {
    eventually(() -> assertThat(column(title)).containsExactly(cells));
  }

  List<String> column(String title) {
    return browser.texts("td[data-label='" + title + "']");
  }

  static String button(String label) {
    return "//button[.='%s' and not(@disabled)]".formatted(label);
  }

  void press(String label) {
    browser.click(button(label));
  }

  void confirm(String label) {
    browser.click("//dialog" + button(label));
  }

  static String inRow(String text, String xpath) {
    return "//tbody/tr[contains(., '%s')]%s".formatted(text, xpath);
  }

  String mqsc(String script) {
    return served.manager.mqsc(script);
  }

  JMSContext connect(String application, int mode) {
    return new PosternConnectionFactory(served.manager.url() + "?application=" + application)
        .createContext(mode);
  }

  /** Sends texts that have their place, from zero, as the property n. */
  void send(String queue, List<String> texts) {
    try (JMSContext jms = connect("sender", JMSContext.SESSION_TRANSACTED)) {
      for (int n = 0; n < texts.size(); n++) {
        jms.createProducer().setProperty("n", n).send(jms.createQueue(queue), texts.get(n));
      }
      jms.commit();
    }
  }

  static List<String> numbered(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(n -> prefix + (100 + n)).toList();
  }

  int depth(String queue) {
    return ManagerInternals.of(served.manager).status().queues().stream()
        .filter(one -> one.name().equals(queue))
        .mapToInt(QueueStatus::depth)
        .sum();
  }

  /** Holds up the queue manager's thread while the steps run. */
  void whileFrozen(Runnable steps) {
    CompletableFuture<Boolean> frozen = new CompletableFuture<>();
    CompletableFuture<Boolean> thawed = new CompletableFuture<>();
    ManagerInternals.of(served.manager)
        .loop()
        .tell(
            core -> {
              frozen.complete(true);
              thawed.join();
            });
    frozen.join();
    try {
      steps.run();
    } finally {
      thawed.complete(true);
    }
  }
}
