package io.postern.server.http;

import static io.postern.server.http.Browser.ENTER;
import static io.postern.server.http.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSContext;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Every page of a busy queue manager, which leaves pictures in target/console. For charts with a
 * past, set the property postern.console.warmUpMs.
 */
class EveryPageBrowserTest extends ConsoleInBrowser {
  private static final String MARKUP = "<img src=x onerror=document.title=1><b>bold</b>";

  /** Whatever reaches past the window's edge, or has to be scrolled sideways. */
  private static final String HIDDEN =
      """
      return [...document.querySelectorAll('nav a, h1, .scroll, td, th, button, input, .tile')]
        .filter((one) => one.checkVisibility())
        .filter((one) => one.getBoundingClientRect().right > innerWidth
          || one.matches('.scroll') && one.scrollWidth > one.clientWidth)
        .map((one) => one.outerHTML.slice(0, 80)).join();
      """;

  private Bank bank;

  @Override
  Served serve() throws Exception {
    bank = new Bank(folder);
    bank.london.prepare("LEDGER", "5f3a9c0e71d24b6688aa01fe3c5d7e90");
    Thread.sleep(Long.getLong("postern.console.warmUpMs", 0));
    return bank.london;
  }

  @Override
  void stopServing() {
    bank.close();
  }

  @AfterEach
  void restoreWidth() {
    browser.resize(Browser.DESKTOP_WIDTH);
  }

  @ParameterizedTest
  @CsvSource({
    "queues, FRAUD.CHECK",
    "queue/STATEMENTS, currency",
    "dead-letters, currency",
    "in-doubt, LEDGER",
    "trace, Backed out",
    "network, Retrying",
    "triggers, No monitor",
    "connections, rates/eur",
    "mqsc, Shift+Enter"
  })
  void nothingIsHiddenOnADesktopOrAPhone(String page, String text) throws IOException {
    String name = page.split("/")[0];
    visit(page, text);
    assertThat(browser.run(HIDDEN)).isEmpty();
    browser.screenshot(name);
    browser.resize(Browser.PHONE_WIDTH);
    assertThat(browser.run(HIDDEN)).isEmpty();
    browser.screenshot(name + "-phone");
  }

  @Test
  void aSubscriptionWithALongTopicFitsAPhone() {
    String topic = "T".repeat(200);
    try (JMSContext jms = served.connect()) {
      jms.createSharedDurableConsumer(jms.createTopic(topic), "wide").close();
    }
    browser.resize(Browser.PHONE_WIDTH);
    visit("subscription/wide", topic);
    assertThat(browser.run(HIDDEN)).isEmpty();
  }

  @Test
  void dotsRunWhereMessagesMove() {
    visit("network", "PARIS.LONDON", "HOST_NOT_AVAILABLE");
    eventually(
        () ->
            assertThat(browser.run("return document.querySelectorAll('.flow').length"))
                .isNotEqualTo("0"));
  }

  @Test
  void markupStaysText() throws IOException {
    bank.poison(MARKUP);
    expectAsText("dead-letters");
    browser.click(inRow("onerror", button("View")));
    expect("Properties");
    assertNoMarkup();
    browser.screenshot("message");
    press("Close");
    browser.type(SELECTOR, "note = '" + MARKUP + "'");
    press("Delete matching…");
    expect("Delete 1 message");
    assertNoMarkup();
    browser.screenshot("confirmation");
    try (JMSContext named = served.connect()) {
      named.setClientID(MARKUP);
      expectAsText("connections");
      expectRow(MARKUP, "Postern");
    }
    expectAsText("queue/" + MARKUP.replace("/", "%2F"));
    visit("mqsc", "Shift+Enter");
    browser.type("//textarea", "ALTER QMGR DESCR('" + MARKUP + "')" + ENTER);
    browser.type("//textarea", "DISPLAY QMGR DESCR" + ENTER);
    expect("DESCR(" + MARKUP + ")");
    assertNoMarkup();
  }

  private void expectAsText(String page) {
    visit(page, MARKUP);
    assertNoMarkup();
  }

  private void assertNoMarkup() {
    assertThat(browser.run("return document.querySelectorAll('b, [onerror]').length"))
        .isEqualTo("0");
  }
}
