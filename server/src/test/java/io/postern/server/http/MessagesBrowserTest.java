package io.postern.server.http;

import static io.postern.server.http.Browser.ENTER;
import static io.postern.server.http.Browser.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Seeing the messages of a queue. Each test has queues of its own. */
class MessagesBrowserTest extends ConsoleInBrowser {
  @Test
  void messagesArePagedSelectedAndSearched() {
    send("LONG", numbered("order ", 70));
    visit("queue/LONG", "1–50");
    press("Next");
    expect("51–70");
    assertThat(column("Body")).hasSize(20).startsWith("order 150");
    press("Previous");
    expect("1–50");
    browser.type(SELECTOR, "n > 67" + ENTER);
    expectColumn("Body", "order 168", "order 169");
    browser.type("//input[@aria-label='Body contains']", "169" + ENTER);
    expectColumn("Body", "order 169");
    browser.type(SELECTOR, "n > 99" + ENTER);
    expect("No message matches.");
    browser.type(SELECTOR, "n >" + ENTER);
    eventually(() -> assertThat(browser.texts(".card .notice")).hasSize(1));
    assertThat(browser.text()).doesNotContain("No message matches.");
  }

  @Test
  void heldAndScheduledMessagesAreInSight() {
    send("STATES", List.of("taken"));
    try (JMSContext work = connect("worker", JMSContext.CLIENT_ACKNOWLEDGE)) {
      Queue queue = work.createQueue("STATES");
      assertThat(work.createConsumer(queue).receive(60_000)).isNotNull();
      work.createProducer().setDeliveryDelay(3_600_000).send(queue, "later");
      visit("queue/STATES", "Messages");
      expectRow("Held", "taken");
      expectRow("Scheduled", "later");
      browser.choose("//option[.='Scheduled']");
      expectColumn("Body", "later");
    }
  }

  @Test
  void everyTimeIsInUtc() throws JMSException {
    Message message;
    try (JMSContext jms = served.connect()) {
      message = jms.createTextMessage("timed");
      jms.createProducer().send(jms.createQueue("TIMED"), message);
    }
    String second =
        Instant.ofEpochMilli(message.getJMSTimestamp())
            .toString()
            .substring(0, 19)
            .replace('T', ' ');
    visit("queue/TIMED", "timed");
    assertThat(browser.run("return new Date().getTimezoneOffset()")).isNotEqualTo("0");
    expectColumn("Sent", second + " UTC");
    press("View");
    expect("Headers");
    assertThat(browser.texts("dd")).anyMatch(value -> value.matches(second + "\\.\\d{3} UTC"));
  }

  @Test
  void bytesThatAreUtf8AreShownAsTextAndALongBodyIsDownloadedWhole() throws JMSException {
    byte[] body = "Grüße, 5 €! ".repeat(20_000).getBytes(UTF_8);
    String id;
    try (JMSContext jms = served.connect()) {
      Queue queue = jms.createQueue("BYTES");
      jms.createProducer().send(queue, body);
      id = ((Message) jms.createBrowser(queue).getEnumeration().nextElement()).getJMSMessageID();
    }
    visit("queue/BYTES", "Grüße, 5 €!");
    press("View");
    expect("Download it to see the rest.");
    assertThat(browser.texts("dialog pre").get(0)).startsWith("Grüße").doesNotContain("\uFFFD");
    press("Show as hex");
    expect("47 72 c3 bc");
    press("Download");
    assertThat(browser.downloaded(id.replace(':', '_') + ".bin")).hasBinaryContent(body);
  }

  @Test
  void aDurableSubscriptionsMessagesAreListedAndDeleted() {
    try (JMSContext jms = served.connect()) {
      jms.setClientID("desk/1");
      jms.createDurableConsumer(jms.createTopic("rates/eur"), "all rates").close();
      jms.createProducer().send(jms.createTopic("rates/eur"), "1.08");
    }
    visit("connections", "rates/eur");
    browser.click(inRow("rates/eur", "//a"));
    expectColumn("Body", "1.08");
    press("Delete all…");
    confirm("Delete 1 message");
    expect("Deleted 1 message.", "There are no messages here.");
  }
}
