package io.postern.server.http;

import static io.postern.server.http.Browser.ENTER;
import static io.postern.server.http.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.Attribute;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MqscBrowserTest extends ConsoleInBrowser {
  private static final String PROMPT = "//textarea";
  private static final String SCROLLED = "return document.querySelector('[role=log]').scrollTop";

  @BeforeEach
  void open() {
    visit("mqsc", "Shift+Enter");
  }

  private void paste(String script) {
    browser.run("document.querySelector('textarea').value = arguments[0]; return ''", script);
    press("Run");
  }

  @Test
  void aSlowAnswerIsPrintedUnderItsOwnCommandAndCommandsRunInOrder() {
    whileFrozen(
        () -> {
          browser.type(PROMPT, "DEFINE QLOCAL(SLOW) MAXDEPTH(77)" + ENTER);
          browser.type(PROMPT, "DISPLAY QLOCAL(SLOW) MAXDEPTH" + ENTER);
          browser.type(PROMPT, "NONSENSE" + ENTER);
          assertThat(browser.texts(".waiting")).hasSize(3);
        });
    eventually(() -> assertThat(browser.texts(".waiting")).isEmpty());
    List<String> exchanges = browser.texts("article");
    assertThat(exchanges.get(0)).startsWith("› DEFINE").contains("Failed: 0");
    assertThat(exchanges.get(1)).startsWith("› DISPLAY").contains("MAXDEPTH(77)");
    assertThat(exchanges.get(2)).startsWith("› NONSENSE").contains("is not a command");
  }

  @Test
  void aDestructiveCommandSaysItsCountAndRunsOnlyOnceThatIsConfirmed() {
    send("ASKED", numbered("m", 3));
    paste("clear ql(asked)");
    expect("CLEAR QLOCAL(ASKED) would discard 3 messages.");
    press("Cancel");
    expect("Nothing was run.");
    paste("PURGE QMSG(ASKED)");
    expect("3 would be deleted");
    paste("DISPLAY QSTATUS(ASKED)");
    expect("CURDEPTH(3)");
    assertThat(browser.texts("article button")).isEmpty();
    paste("DELETE QMSG(ASKED) SELECTOR('n < 2')");
    expect("2 would be deleted");
    press("Run it");
    expect("2 deleted.");
    assertThat(depth("ASKED")).isOne();
  }

  @Test
  void onlyTheLastCommandAsks() {
    send("HASTY", numbered("m", 2));
    whileFrozen(
        () -> {
          paste("PURGE QMSG(HASTY)");
          paste("DELETE QMSG(HASTY) MAXMSGS(1)");
        });
    expect("2 would be deleted", "since another command followed", "1 would be deleted");
    press("Run it");
    expect("1 deleted.");
    assertThat(depth("HASTY")).isOne();
  }

  @Test
  void noSecretStaysInTheTranscriptOrIsRecalled() {
    paste("DISPLAY QMGR");
    List<String> scripts = new ArrayList<>();
    Attribute.all().stream()
        .filter(Attribute::isSecret)
        .forEach(secret -> scripts.add("ALTER USER(NOBODY) %s('hunter2')".formatted(secret)));
    scripts.add("ALTER USER(NOBODY) password ( 'it''s) hunter2' ) DESCR('still here')");
    scripts.add("ALTER USER(NOBODY) PASS+\n* a comment\n  WORD('hun-\nter2')");
    scripts.add("ALTER USER(NOBODY) PASSWORD(hunter2)");
    scripts.add("ALTER USER(NOBODY) PASSWORD('hunter2");
    scripts.add("ALTER USER(NOBODY) PASSWORD 'hunter2'");
    scripts.forEach(this::paste);
    eventually(() -> assertThat(browser.texts(".failed")).hasSameSizeAs(scripts));
    assertThat(browser.text())
        .contains("PASSWORD(********)", "still here")
        .doesNotContainIgnoringCase("ter2");
    browser.type(PROMPT, Browser.UP);
    assertThat(browser.run("return document.querySelector('textarea').value"))
        .isEqualTo("DISPLAY QMGR");
  }

  @Test
  void theTranscriptKeepsItsPlaceThroughALateAnswerAndAVisitToAnotherPage() {
    paste("DISPLAY QLOCAL(*) ALL\n".repeat(10));
    expect("Failed: 0");
    assertThat(Double.parseDouble(browser.run(SCROLLED))).isGreaterThan(100);
    whileFrozen(
        () -> {
          paste("PING QMGR");
          browser.run("document.querySelector('[role=log]').scrollTop = 100; return ''");
        });
    eventually(() -> assertThat(browser.texts(".waiting")).isEmpty());
    assertThat(browser.run(SCROLLED)).isEqualTo("100");
    browser.click("//nav/a[.='Triggers']");
    expect("Triggered queues");
    browser.click("//nav/a[.='MQSC']");
    expect("Shift+Enter");
    assertThat(browser.run(SCROLLED)).isEqualTo("100");
  }
}
