package io.postern.benchmarks.report;

import io.postern.benchmarks.load.Measurement;
import java.util.List;
import java.util.function.Function;

/** The readings of one server on one workload. There is at least one. */
public record ServerResult(String server, List<Measurement> measurements) {
  public Spread value() {
    return spread(Measurement::value);
  }

  Spread spread(Function<Measurement, Double> figure) {
    return Spread.of(measurements.stream().map(figure).toList());
  }
}
