package io.postern.server.http;

import static io.postern.server.http.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The table of queues, which stands for every table that the queue manager sorts and pages. */
class QueuesBrowserTest extends ConsoleInBrowser {
  private static final String FILTER = "//input[@placeholder='Filter']";

  @BeforeAll
  void defineMoreThanAPage() {
    mqsc(numbered("DEFINE QLOCAL(MANY.", 60).stream().collect(Collectors.joining(")\n", "", ")")));
  }

  @Test
  void itIsFilteredPagedAndSortedAcrossPages() {
    visit("queues", "Local queues");
    browser.type(FILTER, "many.");
    expect("1–50 of 60");
    press("Next");
    expect("51–60 of 60");
    assertThat(column("Queue")).hasSize(10).startsWith("MANY.150");
    press("Previous");
    expect("1–50 of 60");
    press("Queue");
    press("Next");
    expect("51–60 of 60");
    eventually(() -> assertThat(browser.texts("[aria-sort=ascending]")).containsExactly("Queue"));
    press("Queue");
    eventually(() -> assertThat(column("Queue")).startsWith("MANY.159", "MANY.158"));

    browser.click("//a[.='MANY.159']");
    expect("Browsing takes nothing");
    browser.click("//nav/a[.='Queues']");
    eventually(() -> assertThat(column("Queue")).startsWith("MANY.159", "MANY.158"));
  }

  @Test
  void aQueueWhoseMessagesAreAllHeldComesBeforeTheEmptyOnes() {
    send("ZZ.HELD", numbered("m", 30));
    try (JMSContext slow = connect("slow-ledger", JMSContext.SESSION_TRANSACTED)) {
      JMSConsumer consumer = slow.createConsumer(slow.createQueue("ZZ.HELD"));
      for (int n = 0; n < 30; n++) {
        assertThat(consumer.receive(60_000)).isNotNull();
      }
      visit("queues", "ZZ.HELD");
      assertThat(column("Queue")).startsWith("ZZ.HELD");
      assertThat(column("Held")).startsWith("30");
      browser.click("//a[.='ZZ.HELD']");
      expectRow("slow-ledger", "Consumes", "30");
      slow.commit();
    }
  }

  @Test
  void focusStaysOnItsQueueWhenRowsChangePlaces() {
    mqsc("DEFINE QLOCAL(RACE.A)\nDEFINE QLOCAL(RACE.B)\nDEFINE QLOCAL(RACE.C)");
    visit("queues", "Local queues");
    browser.type(FILTER, "race.");
    expectColumn("Queue", "RACE.A", "RACE.B", "RACE.C");
    browser.run("document.querySelector('[href$=\"RACE.C\"]').focus(); return ''");
    send("RACE.C", numbered("m", 1));
    expectColumn("Queue", "RACE.C", "RACE.A", "RACE.B");
    assertThat(browser.run("return document.activeElement.innerText")).isEqualTo("RACE.C");
    send("RACE.B", numbered("m", 2));
    expectColumn("Queue", "RACE.B", "RACE.C", "RACE.A");
    assertThat(browser.run("return document.activeElement.innerText")).isEqualTo("RACE.C");
  }

  @Test
  void longNamesAreShownWhole() {
    String stem = "WIDE." + "W".repeat(150);
    mqsc("DEFINE QLOCAL(%1$s.EU)\nDEFINE QLOCAL(%1$s.US)".formatted(stem));
    visit("queues", "Local queues");
    browser.type(FILTER, "wide.");
    expectColumn("Queue", stem + ".EU", stem + ".US");
    assertThat(
            browser.run(
                "return [...document.querySelectorAll('td, .scroll')]"
                    + ".some((one) => one.scrollWidth > one.clientWidth)"))
        .isEqualTo("false");
  }
}
