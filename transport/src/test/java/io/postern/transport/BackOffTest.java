package io.postern.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BackOffTest {
  @Test
  void doublesUpToTheCapAndStaysThere() {
    assertThat(IntStream.of(1, 2, 3, 4, 65, Integer.MAX_VALUE).mapToLong(BackOffTest::delayMs))
        .containsExactly(100L, 200L, 400L, 500L, 500L, 500L);
  }

  private static long delayMs(int failures) {
    return BackOff.delayMs(100, failures, 500);
  }
}
