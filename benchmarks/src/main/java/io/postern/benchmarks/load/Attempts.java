package io.postern.benchmarks.load;

import java.util.concurrent.Callable;

/** Repeats a measurement that the host has disturbed. The figure itself never decides. */
record Attempts(int most, Callable<HostTime> clock) {
  /** The first attempt that is not disturbed, or else the one with the least steal time. */
  Measurement leastDisturbed(Callable<Measurement> attempt) throws Exception {
    Measurement best = withSteal(attempt);
    for (int made = 1; made < most && best.isDisturbed(); made++) {
      Measurement next = withSteal(attempt);
      best = next.stealPercent() < best.stealPercent() ? next : best;
    }
    return best;
  }

  private Measurement withSteal(Callable<Measurement> attempt) throws Exception {
    HostTime start = clock.call();
    Measurement measurement = attempt.call();
    return measurement.withSteal(clock.call().stealPercentSince(start));
  }
}
