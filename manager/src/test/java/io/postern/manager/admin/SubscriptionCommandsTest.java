package io.postern.manager.admin;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.QueueManager;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** MQSC for SUB objects, and for the attributes that route, copy and inherit. */
class SubscriptionCommandsTest extends Managed {
  private static final String FEED =
      """
      DEFINE QLOCAL(IN)
      DEFINE TOPIC(PRICES) TOPICSTR('prices')
      DEFINE SUB('QM1 feed:eu') TOPICOBJ(PRICES) TOPICSTR('eu/#') DEST(IN) SELECTOR('n > 1') +
             DESTCLAS(PROVIDED) EXPIRY(UNLIMITED) PUBPRTY(ASPUB) SUBLEVEL(1) WSCHEMA(TOPIC)
      """;

  @Test
  void aSubIsDefinedAlteredShownAndDeleted() throws IOException {
    assertThat(mqsc(FEED)).contains("SUB(QM1 feed:eu) created", "Warnings: 0");
    restartWith(FEED);
    mqsc("ALTER SUB('QM1 feed:eu') DEST(FAR) DESTQMGR(QM2)");

    assertThat(mqsc("DISPLAY SUB(*) WHERE(DESTQMGR EQ QM2) ALL"))
        .contains("SUB(QM1 feed:eu)", "TOPICOBJ(PRICES)", "DEST(FAR)", "DURABLE(YES)");
    mqsc("DELETE QLOCAL(IN)\nDELETE SUB('QM1 feed:eu')\nDELETE TOPIC(PRICES)");
    assertThat(mqsc("DISPLAY SUB(*)")).contains("found nothing");
  }

  @Test
  void whatCannotWorkIsRefusedWithTheAlternative() {
    mqsc(FEED + "DEFINE QALIAS(PUBLISH) TARGET(PRICES) TARGTYPE(TOPIC)");
    mqsc("DEFINE TOPIC(LIVE) TOPICSTR('live') DURSUB(NO)");
    String sub = "DEFINE SUB(S) TOPICSTR('a') DEST(IN) ";

    Map.ofEntries(
            entry("DEFINE SUB(S) TOPICSTR('a')", "needs DEST"),
            entry("DEFINE SUB(S) DEST(IN)", "TOPICSTR or TOPICOBJ"),
            entry("DEFINE SUB(S) TOPICSTR('a') DEST(TYPO)", "Define that queue first"),
            entry("DEFINE SUB(S) TOPICSTR('a') DEST(PUBLISH)", "Name an ordinary local queue"),
            entry("DEFINE SUB(S) TOPICSTR('live/a') DEST(IN)", "TOPIC(LIVE) has DURSUB(NO)"),
            entry(sub + "TOPICOBJ(TYPO)", "Define that topic first"),
            entry(sub + "SELECTOR('n >')", "invalid selector"),
            entry(sub + "DESTCORL(XYZ)", "hexadecimal"),
            entry(sub + "DESTCLAS(OTHER)", "PROVIDED or MANAGED"),
            entry(sub + "EXPIRY(600)", "DELETE SUB"),
            entry(sub + "WSCHEMA(CHAR)", "+ and #"),
            entry("DELETE QLOCAL(IN)", "SUB(QM1 feed:eu) uses QLOCAL(IN)"),
            entry("DELETE TOPIC(PRICES)", "uses TOPIC(PRICES)"),
            entry("ALTER TOPIC(PRICES) TOPICSTR('other')", "uses TOPIC(PRICES)"),
            entry("ALTER QLOCAL(IN) STREAMQ(IN)", "itself"),
            entry("ALTER QLOCAL(IN) CAPEXPRY(ASPARENT)", "NOLIMIT or a whole number"),
            entry("DEFINE QLOCAL(X) USAGE(XMITQ) STREAMQ(IN)", "at the far end"),
            entry("ALTER QMODEL(SYSTEM.DURABLE.MODEL.QUEUE) STREAMQ(IN)", "DEFINE SUB"),
            entry("ALTER QMODEL(SYSTEM.NDURABLE.MODEL.QUEUE) CAPEXPRY(9)", "on their TOPIC"))
        .forEach((command, cause) -> assertFails(command).withMessageContaining(cause));
  }

  @Test
  void capExpiryIsTakenFromCustomToo() {
    assertThat(
            mqsc("DEFINE QLOCAL(Q) CUSTOM('CAPEXPRY(600)') CAPEXPRY(NOLIMIT)\nDISPLAY QLOCAL(Q)"))
        .contains("CAPEXPRY(600)", "Warnings: 0");
  }

  @Test
  void aDumpRebuildsASubWhoseTopicHasSinceBeenClosed() throws IOException {
    mqsc(FEED);
    mqsc(
        """
        ALTER TOPIC(SYSTEM.BASE.TOPIC) DURSUB(NO)
        ALTER TOPIC(SYSTEM.DEFAULT.TOPIC) PUB(DISABLED)
        """);
    String shown = "DISPLAY TOPIC(*) ALL\nDISPLAY SUB(*)";
    String dump = mqsc("DISPLAY DEFINITIONS");
    String script = dump.substring(0, dump.lastIndexOf("REPLACE") + "REPLACE".length());

    try (QueueManager rebuilt = builder().data(folder.resolve("rebuilt")).mqsc(script).start()) {
      assertThat(rebuilt.mqsc(shown)).isEqualTo(mqsc(shown)).contains("PUB(ASPARENT)", "DEST(IN)");
    }
  }
}
