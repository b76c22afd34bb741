package io.postern.manager.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.security.PasswordHash;
import java.io.IOException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DefineCommandsTest extends Managed {
  @Test
  void alterKeepsWhatItOmitsAndReplaceResetsIt() {
    mqsc("def ql(a) maxdepth(7) descr('it''s') noshare\nalt ql(a) trigger");
    assertThat(mqsc("dis q(a)")).contains("MAXDEPTH(7)", "DESCR(it's)", "NOSHARE", " TRIGGER");

    mqsc("DEFINE QLOCAL(A) BOTHRESH(2) REPLACE");
    assertThat(mqsc("DISPLAY QLOCAL(A)")).contains("MAXDEPTH(999999999)", "BOTHRESH(2)");
  }

  @Test
  void definingAgainFailsOnlyIfSomethingDiffers() {
    mqsc("DEFINE QLOCAL(A) MAXDEPTH(7)");

    assertThat(mqsc("DEFINE QLOCAL(A) MAXDEPTH(7) PUT(ENABLED)")).contains("unchanged");
    assertFails("DEFINE QLOCAL(A) MAXDEPTH(8)").withMessageContaining("differs in MAXDEPTH");
    assertFails("DEFINE QALIAS(A) TARGET(B) REPLACE").withMessageContaining("A is a QLOCAL");
    assertFails("DELETE QALIAS(A)").withMessageContaining("A is a QLOCAL, not a QALIAS");
    assertThat(mqsc("DISPLAY QUEUE(A)")).contains("MAXDEPTH(7)");
  }

  @Test
  void omittedAttributesComeFromLikeOrTheTemplate() {
    mqsc(
        """
        DEFINE QLOCAL(MODEL) BOTHRESH(3)
        ALTER QLOCAL(SYSTEM.DEFAULT.LOCAL.QUEUE) MAXDEPTH(50)
        ALTER CHANNEL(SYSTEM.DEF.RECEIVER) CHLTYPE(RCVR) MRRTY(1)
        DEFINE QLOCAL(PLAIN)
        DEFINE QLOCAL(COPY) LIKE(MODEL)
        DEFINE CHANNEL(IN) CHLTYPE(RCVR)
        """);

    assertThat(mqsc("DIS QL(PLAIN)")).contains("MAXDEPTH(50)", "BOTHRESH(12)");
    assertThat(mqsc("DIS QL(COPY)")).contains("MAXDEPTH(999999999)", "BOTHRESH(3)");
    assertThat(mqsc("DIS CHL(IN)")).contains("MRRTY(1)");
    assertThat(mqsc("DIS CHL(SYSTEM.DEF.SENDER)")).contains("CHLTYPE(SDR)");
  }

  @Test
  void eachFailureHasItsLineAndTheRestStillRuns() {
    assertFails(
            """
            * a comment
            DEFINE QLOCAL(A) MAXDEPTH(lots)
            DEFINE QLOCAL(B) +
               DESCR('open
            ALTER QLOCAL(NONE) PUT(DISABLED)
            DEFINE QLOCAL(C) MAXDEPT(1)
            DEFINE QLOCAL(D)
            """)
        .withMessageContainingAll(
            "line 2: error: QLOCAL(A): MAXDEPTH is not valid",
            "line 4: syntax error",
            "line 5: error: QLOCAL(NONE) does not exist",
            "line 6: error: MAXDEPT is not an attribute",
            "QLOCAL(D) created",
            "Commands read: 5. Syntax errors: 1. Failed: 3.");
  }

  @Test
  void displayPicksRowsAndColumns() {
    mqsc("DEF QL(APP.A) MAXDEPTH(9)\nDEF QL(APP.B) MAXDEPTH(10)\nDEF QA(APP.C) TARGQ(APP.A)");

    assertThat(mqsc("DIS Q(APP.*)")).contains("APP.A", "APP.B", "TYPE(QALIAS)");
    assertThat(mqsc("DIS Q(APP.*) TYPE(QA) TARGET")).contains("TARGET(").doesNotContain("APP.B");
    assertThat(mqsc("DIS Q(APP.*) WHERE(MAXDEPTH GT 9) CURDEPTH"))
        .isEqualToNormalizingWhitespace(
            """
            QUEUE(APP.B) TYPE(QLOCAL) CURDEPTH(0) MAXDEPTH(10)
            Commands read: 1. Syntax errors: 0. Failed: 0. Warnings: 0.
            """);
    assertThat(mqsc("DIS QS(APP.A) TYPE(QUEUE) IPPROCS QTIME")).contains("IPPROCS(0)", "warning");
    assertThat(mqsc("DIS Q(NONE.*)")).contains("found nothing");
    assertFails("DIS Q(*) WHERE(DEPTH GT 0)").withMessageContaining("has no DEPTH");
  }

  @Test
  void autodefqShowsWhatIsInEffect() throws IOException {
    assertThat(mqsc("DISPLAY QMGR")).contains("QMNAME(ADMIN)", "AUTODEFQ(ENABLED)");
    restartWith("PING QMGR");
    assertThat(mqsc("DISPLAY QMGR")).contains("AUTODEFQ(DISABLED)");
    assertThat(mqsc("ALTER QMGR AUTODEFQ(ENABLED)\nDISPLAY QMGR")).contains("AUTODEFQ(ENABLED)");
  }

  @Test
  void aDumpRebuildsTheSameObjects() throws IOException {
    mqsc(
        """
        ALTER QMGR MAXHOPS(3) DESCR('Zürich''s + -')
        DEFINE QLOCAL('lower case') TRIGGER TRIGSEL('a = ''b''')
        ALTER QLOCAL(SYSTEM.DEFAULT.LOCAL.QUEUE) MAXDEPTH(50) NOSHARE
        DEFINE QLOCAL(QM2) USAGE(XMITQ)
        DEFINE QREMOTE(R) RNAME(X) RQMNAME(QM2)
        DEFINE TOPIC(T) TOPICSTR('a/b')
        DEFINE PROCESS(P) APPLICID('run')
        DEFINE CHANNEL(OUT) CHLTYPE(SDR) CONNAME('127.0.0.1(1)') XMITQ(QM2) +
          USERID('link') PASSWORD('sesame')
        DEFINE USER('ann') ADMIN(YES) PWHASH('%s')
        """
            .formatted(PasswordHash.of("sesame", 1)));
    String dump = mqsc("DISPLAY DEFINITIONS").replaceFirst("Commands read.*", "");
    String all =
        "DIS QMGR\nDIS Q(*) ALL\nDIS TOPIC(*) ALL\nDIS PRO(*) ALL\nDIS CHL(*) ALL\nDIS USER(*) ALL";
    String before = mqsc(all);
    assertThat(dump + before).contains("left out").doesNotContain("sesame", "pbkdf2");
    assertThat(mqsc(dump)).contains("USER(ann) is unchanged", "CHANNEL(OUT) is unchanged");

    manager.close();
    manager = builder().data(folder.resolve("copy")).mqsc(dump).start();
    assertThat(mqsc(all)).isEqualTo(before);
    restartWith(dump);
    assertThat(mqsc(all)).isEqualTo(before);
  }

  @Test
  void aScriptThatPrintsTooMuchIsStopped() {
    mqsc(
        IntStream.range(0, 500).mapToObj("DEF QL(Q%d)\n"::formatted).collect(Collectors.joining()));

    assertFails("DIS Q(*) ALL\n".repeat(10_000))
        .satisfies(
            failure ->
                assertThat(failure.getMessage().substring(5_000_000))
                    .hasSizeLessThan(2000)
                    .contains("the script stops here"));
  }
}
