package io.postern.tck;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class TckRunnerTest {
  private final ByteArrayOutputStream console = new ByteArrayOutputStream();

  private boolean passes(String filter) {
    ResultCounter tally = new ResultCounter(new PrintStream(console, true, UTF_8));
    TckRunner.run(List.of("io.postern.tck.standin"), Pattern.compile(filter), 2, tally);
    return tally.allPassed();
  }

  @Test
  void givesEachTestItsOwnQueueManager() {
    assertThat(passes("StandIn#leaves")).isTrue();
    assertThat(console.toString(UTF_8)).contains("2 of 2 passed");
  }

  @Test
  @Tag("long")
  void givesEachTestItsOwnGroup() throws IOException {
    System.setProperty("tck.replicas", "3");
    try (ScratchManager scratch = ScratchManager.start("")) {
      assertThat(scratch.manager().mqsc("DISPLAY QMSTATUS")).contains("QUORUM(3/3)");
      assertThat(passes("StandIn#leaves")).isTrue();
    } finally {
      System.clearProperty("tck.replicas");
    }
  }

  @Test
  void namesEachFailureAndItsCause() {
    assertThat(passes("#fails")).isFalse();
    assertThat(console.toString(UTF_8))
        .contains("StandIn#failsOnWrongPassword", "JMSSecurityException", "0 of 1 passed");
  }

  @Test
  void failsIfAnyTestIsSkipped() {
    assertThat(passes("#isSkipped")).isFalse();
    assertThat(console.toString(UTF_8)).contains("0 of 1 passed");
  }

  @Test
  void failsIfItFindsNoTest() {
    assertThat(passes("Misspelt")).isFalse();
    assertThat(console.toString(UTF_8)).contains("No test was found");
  }
}
