package io.postern.server.http;

import static io.postern.server.http.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test has a dead-letter queue of its own, which DEADQ names by way of an alias. */
class DeadLettersBrowserTest extends ConsoleInBrowser {
  private int tests;
  private String dead;

  @BeforeEach
  void nameAnAliasAsDeadq() {
    dead = "DEAD." + ++tests;
    mqsc(
        """
        DEFINE QLOCAL(%1$s)
        DEFINE QALIAS(%1$s.ALIAS) TARGET(%1$s)
        ALTER QMGR DEADQ(%1$s.ALIAS)
        """
            .formatted(dead));
  }

  private void poison(String queue, int count) {
    int before = depth(dead);
    mqsc("DEFINE QLOCAL(%s) BOTHRESH(1)".formatted(queue));
    send(queue, numbered(queue + " ", count));
    try (JMSContext work = connect("failing", JMSContext.SESSION_TRANSACTED)) {
      JMSConsumer consumer = work.createConsumer(work.createQueue(queue));
      for (int n = 0; n < count; n++) {
        assertThat(consumer.receive(60_000)).isNotNull();
      }
      work.rollback();
    }
    eventually(() -> assertThat(depth(dead)).isEqualTo(before + count));
  }

  @Test
  void doubleClicksReplayOneMessageAndItsOutcomeIsInView() {
    poison("CLICKED", 45);
    visit("dead-letters", "Meant for", "CLICKED 144");
    browser.doubleClick(inRow("CLICKED 143", button("Replay…")));
    expect("1 message on " + dead);
    assertThat(depth("CLICKED")).isZero();
    browser.doubleClick(button("Replay 1 message"));
    expect("Replayed 1 message.");
    assertThat(browser.inView("h1")).isFalse();
    assertThat(browser.inView(".outcome")).isTrue();
    eventually(() -> assertThat(column("Body")).hasSize(44).doesNotContain("CLICKED 143"));
    assertThat(depth("CLICKED")).isOne();
  }

  @Test
  void aSelectorThatIsTypedButNotBrowsedNarrowsAReplay() {
    poison("TYPED", 5);
    visit("dead-letters", "TYPED 104", "Replay all…");
    browser.type(SELECTOR, "n < 2");
    press("Replay matching…");
    expect("2 messages on " + dead, "n < 2");
    confirm("Replay 2 messages");
    expect("Replayed 2 messages.");
    assertThat(List.of(depth("TYPED"), depth(dead))).containsExactly(2, 3);
  }

  @Test
  void lettersForAFullOrDeletedQueueStayAsTheyAreAndTheOthersGo() {
    poison("FULL", 2);
    poison("GONE", 1);
    poison("OPEN", 3);
    mqsc("ALTER QLOCAL(FULL) MAXDEPTH(1)\nDELETE QLOCAL(GONE)");
    mqsc("ALTER QLOCAL(%s) BOTHRESH(1) BOQNAME(OPEN)".formatted(dead));
    send("FULL", List.of("in the way"));
    visit("dead-letters", "OPEN 102");
    press("Replay all…");
    browser.click("//dialog//button[starts-with(., 'Replay ') and not(@disabled)]");
    expect("Replayed 3 messages.");
    assertThat(browser.texts(".outcome").get(0)).contains("2 stayed", "FULL", "1 stayed", "GONE");
    expectColumn("Meant for", "FULL", "FULL", "GONE");
    assertThat(depth("OPEN")).isEqualTo(3);
    assertThat(mqsc("DISPLAY QLOCAL(*)")).doesNotContain("GONE");
  }

  @Test
  void lettersThatStayBehindTheLastReplayedOneAreInTheOutcome() {
    poison("AHEAD", 1);
    poison("BEHIND", 2);
    mqsc("DELETE QLOCAL(BEHIND)");
    visit("dead-letters", "BEHIND 101");
    press("Replay all…");
    confirm("Replay 1 message");
    expect("Replayed 1 message.");
    assertThat(browser.texts(".outcome").get(0)).contains("2 stayed", "BEHIND");
  }

  @Test
  void lettersThatArriveOnAnEmptyPageAppearWithTheirBadge() {
    visit("dead-letters", "There are no messages here.");
    poison("LATE", 2);
    expectColumn("Meant for", "LATE", "LATE");
    eventually(
        () -> assertThat(browser.texts("[href='#dead-letters'] output")).containsExactly("2"));
  }
}
