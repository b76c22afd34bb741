package io.postern.server.http;

import static io.postern.server.http.Browser.ENTER;
import static io.postern.server.http.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Acting on the messages of a queue. Each test has queues of its own. */
class MessageActionsBrowserTest extends ConsoleInBrowser {
  @Test
  void tickedMessagesAreDeletedOnlyOnceThatIsConfirmed() {
    send("TICKED", List.of("first", "second", "third"));
    visit("queue/TICKED", "third");
    browser.click(inRow("first", "//input"));
    browser.click(inRow("third", "//input"));
    press("Delete 2 ticked…");
    expect("2 messages on TICKED will be deleted for good.");
    press("Close");
    assertThat(depth("TICKED")).isEqualTo(3);
    press("Delete 2 ticked…");
    confirm("Delete 2 messages");
    expect("Deleted 2 messages.");
    expectColumn("Body", "second");
  }

  @Test
  void aPurgeTouchesOnlyWhatItCountedHoweverOftenItIsClicked() {
    send("PURGED", numbered("old", 5));
    try (JMSContext attached = served.connect()) {
      attached.createConsumer(attached.createQueue("PURGED"), "n = 99").setMessageListener(m -> {});
      visit("queue/PURGED", "old104");
      press("Delete all…");
      expect("Delete 5 messages");
      send("PURGED", numbered("new", 2));
      browser.doubleClick(button("Delete 5 messages"));
      expect("Deleted 5 messages.");
      expectColumn("Body", "new100", "new101");
    }
  }

  @Test
  void aSelectionIsMovedButNotToAQueueThatDoesNotExist() {
    mqsc("DEFINE QLOCAL(PARKED)");
    send("MOVED", numbered("m", 4));
    visit("queue/MOVED", "m103");
    browser.type(SELECTOR, "n < 3");
    press("Move matching…");
    browser.type("//dialog//input", "PRAKED" + ENTER);
    eventually(() -> assertThat(browser.texts("dialog .notice").get(0)).contains("PRAKED"));
    assertThat(browser.texts("dialog form button:enabled")).isEmpty();
    press("Close");
    press("Move matching…");
    browser.type("//dialog//input", "PARKED" + ENTER);
    confirm("Move 3 messages");
    expect("Moved 3 messages.");
    assertThat(List.of(depth("MOVED"), depth("PARKED"))).containsExactly(1, 3);
    assertThat(mqsc("DISPLAY QLOCAL(*)")).doesNotContain("PRAKED");
  }

  @Test
  void aTestMessageIsSentOnceAndARefusedOneKeepsItsText() throws JMSException {
    mqsc("DEFINE QLOCAL(TESTED) PUT(DISABLED)");
    visit("queue/TESTED", "There are no messages here.");
    press("Send a message…");
    browser.type("(//dialog//textarea)[1]", "Grüße");
    browser.type("(//dialog//textarea)[2]", "region = EU\n\nformula=a=b");
    confirm("Send");
    expect("2051");
    mqsc("ALTER QLOCAL(TESTED) PUT(ENABLED)");
    browser.doubleClick(button("Send"));
    expect("Sent ID:");
    expectColumn("Body", "Grüße");
    try (JMSContext jms = served.connect()) {
      Message message = jms.createConsumer(jms.createQueue("TESTED")).receive(60_000);
      assertThat(message.getStringProperty("region")).isEqualTo("EU");
      assertThat(message.getStringProperty("formula")).isEqualTo("a=b");
    }
    eventually(() -> assertThat(depth("TESTED")).isZero());
  }

  @Test
  void anExportLeavesItsSourceAndIsImportedElsewhereOnce() throws IOException {
    mqsc("DEFINE QLOCAL(COPY)");
    send("ORIGINAL", List.of("one", "two"));
    visit("queue/ORIGINAL", "two");
    press("Export all");
    Path file = browser.downloaded("ORIGINAL.export");
    expect("Exported 2 messages.");
    visit("queue/COPY", "There are no messages here.");
    press("Import…");
    browser.type("//input[@type='file']", file.toString());
    confirm("Import");
    expect("Imported 2 messages.");
    expectColumn("Body", "one", "two");
    press("Import…");
    browser.type(
        "//input[@type='file']", Files.writeString(folder.resolve("notes"), "hello").toString());
    confirm("Import");
    expect("is not a file that postern export wrote");
    browser.type("//input[@type='file']", file.toString());
    confirm("Import");
    expect("Imported 0 messages. An earlier import had put 2.");
    assertThat(List.of(depth("ORIGINAL"), depth("COPY"))).containsExactly(2, 2);
  }
}
