package io.postern.benchmarks.report;

import io.postern.benchmarks.load.Reading;
import java.util.List;
import java.util.function.Function;

/** The readings of one server on one workload. There is at least one. */
public record Standing(String server, List<Reading> readings) {
  public Spread value() {
    return spread(Reading::value);
  }

  Spread spread(Function<Reading, Double> figure) {
    return Spread.of(readings.stream().map(figure).toList());
  }
}
