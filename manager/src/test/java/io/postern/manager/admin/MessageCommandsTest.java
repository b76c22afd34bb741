package io.postern.manager.admin;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The MQSC commands on messages. */
class MessageCommandsTest extends Managed {
  @BeforeEach
  void putThree() {
    mqsc(
        """
        DEFINE QLOCAL(Q)
        DEFINE QLOCAL(SMALL) MAXDEPTH(1)
        PUT QMSG(Q) TEXT('Zürich, one')
        PUT QMSG(Q) TEXT('Bern, two')
        PUT QMSG(Q) TEXT('Zürich, three')
        """);
  }

  private static String valueOf(String keyword, String output) {
    return Pattern.compile(keyword + "\\((.*?)\\)")
        .matcher(output)
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }

  @Test
  void aDisplayIsSearchedAndPaged() {
    String first = mqsc("DISPLAY QMSG(Q) SEARCH('Zürich') MAXMSGS(1)");
    String second =
        mqsc("DISPLAY QMSG(Q) SEARCH('Zürich') BODY AFTER(%s)".formatted(valueOf("AFTER", first)));

    assertThat(first).contains("BODY(Zürich, one)", "STATE(WAITING)").doesNotContain("three");
    assertThat(second).contains("three").doesNotContain("one", "Bern", "STATE", "More follow");
    assertThat(mqsc("DISPLAY QMSG(Q) STATE(HELD,RETRYING)")).contains("found nothing");
  }

  @Test
  void aKeyDeletesItsMessageAndThenNoOther() {
    String delete = "DELETE QMSG(Q) KEY(%s)".formatted(valueOf("KEY", mqsc("DISPLAY QMSG(Q)")));

    assertThat(mqsc(delete)).contains("1 deleted");
    assertThat(mqsc("PUT QMSG(Q) TEXT('in its slot')\n" + delete)).contains("0 deleted");
    assertThat(mqsc("DISPLAY QSTATUS(Q)")).contains("CURDEPTH(3)");
  }

  @Test
  void aCountForeseesAFullTargetAndTheMoveThenFails() {
    assertThat(mqsc("MOVE QMSG(Q) TO(SMALL) COUNT"))
        .contains("1 would be moved", "Left 2: Queue SMALL is full");
    assertThat(mqsc("DISPLAY QSTATUS(SMALL)")).contains("CURDEPTH(0)");

    assertFails("MOVE QMSG(Q) TO(SMALL)").withMessageContainingAll("1 moved", "Left 2");
  }

  @Test
  void aMistakeIsNamedAndDeletesNothing() {
    Map.of(
            "DELETE QMSG(Q)", "PURGE QMSG",
            "DELETE QMSG(Q) KEY", "KEY needs a value",
            "DELETE QMSG(Q) SELECTOR(' ')", "SELECTOR",
            "DELETE QMSG(Q) KEY(7)", "not the key",
            "DELETE QMSG(Q) SELECTOR('a =')", "2459",
            "DELETE QMSG(Q) STATE(LOST)", "WAITING, SCHEDULED",
            "PURGE QMSG(Q) SEARCH('x')", "does not take SEARCH",
            "MOVE QMSG(Q) TO(TYPO)", "TYPO is not defined",
            "DISPLAY QMSG(Q) WHERE(BYTES GT 1)", "takes no WHERE",
            "PURGE SUBMSG(Q)", "DISPLAY SUB(*)")
        .forEach((command, cause) -> assertFails(command).withMessageContaining(cause));

    assertThat(mqsc("DISPLAY QSTATUS(Q)")).contains("CURDEPTH(3)");
  }

  @Test
  void aStartUpScriptTouchesNoMessage() throws IOException {
    restartWith("PURGE QMSG(Q)\nPUT QMSG(Q) TEXT('at each start')");

    assertThat(mqsc("DISPLAY QSTATUS(Q)")).contains("CURDEPTH(3)");
  }

  @Test
  void theScriptOfTheManualRuns() throws IOException {
    String script =
        Files.readString(Path.of("../docs/messages.md"))
            .split("```mqsc", -1)[1]
            .split("```", -1)[0];

    assertThat(mqsc(script))
        .contains("BODY(order 4711)", "1 would be moved", "1 moved", "1 deleted");
  }
}
