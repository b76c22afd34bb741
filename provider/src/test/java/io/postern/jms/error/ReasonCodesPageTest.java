package io.postern.jms.error;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.transport.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps docs/reason-codes.md in step with the source. */
class ReasonCodesPageTest {
  private static final Pattern ROW_UP_TO_ITS_CAUSE =
      Pattern.compile("(?m)^\\| \\d+ \\|[^|]+\\|[^|]+\\|(?= \\S)");

  @Test
  void listsEveryReasonWithItsException() throws IOException {
    String page = Files.readString(Path.of("../docs/reason-codes.md"));
    List<String> expected = Stream.of(Reason.values()).map(ReasonCodesPageTest::row).toList();

    assertThat(ROW_UP_TO_ITS_CAUSE.matcher(page).results().map(MatchResult::group))
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  private static String row(Reason reason) {
    String exception = Errors.of(reason.because("a test")).getClass().getSimpleName();
    return "| %s | `%s` | `%s` |".formatted(reason.code(), reason, exception);
  }
}
