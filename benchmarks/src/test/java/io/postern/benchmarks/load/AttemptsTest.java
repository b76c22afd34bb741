package io.postern.benchmarks.load;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AttemptsTest {
  private int made;
  private long stolenTicks;

  @Test
  void stopsAtTheFirstAttemptThatIsNotDisturbed() throws Exception {
    assertThat(kept(20, 3, 0)).isEqualTo(Measurement.of(2).withSteal(3));
    assertThat(made).isEqualTo(2);
  }

  @Test
  void keepsTheLeastDisturbedOfThoseThatAreAllowed() throws Exception {
    assertThat(kept(20, 10, 30, 0)).isEqualTo(Measurement.of(2).withSteal(10));
  }

  @Test
  void readsStealAsTheEighthFigure() {
    assertThat(HostTime.parse("cpu  1 2 3 4 5 6 7 8 900 1000")).isEqualTo(new HostTime(36, 8));
  }

  /** Each attempt takes 100 ticks, of which some are stolen. Its figure is its number. */
  private Measurement kept(int... stolen) throws Exception {
    return new Attempts(3, () -> new HostTime(100L * made, stolenTicks))
        .leastDisturbed(
            () -> {
              stolenTicks += stolen[made];
              return Measurement.of(++made);
            });
  }
}
