package io.postern.benchmarks.report;

import io.postern.benchmarks.load.Features;
import io.postern.benchmarks.load.Features.Row;
import io.postern.benchmarks.load.Features.Size;
import io.postern.benchmarks.load.Workload;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Each feature's rate at each size, and its share of the rate of a plain queue. */
record FeatureTable(Results results) {
  String of(List<Workload> shown) {
    Table<Row> table =
        new Table<Row>().column("Feature", Row::feature).column("Interface", Row::via);
    for (Size size : Size.values()) {
      table.column(size.title, row -> cell(row, size));
    }
    return table.of(
        Features.ROWS.stream()
            .filter(row -> Arrays.stream(Size.values()).map(row::at).anyMatch(shown::contains))
            .toList());
  }

  private String cell(Row row, Size size) {
    Optional<Double> rate = results.ourMedian(row.at(size));
    Optional<Long> percent =
        Optional.ofNullable(row.baseline())
            .flatMap(baseline -> results.ourMedian(baseline.at(size)))
            .flatMap(plain -> rate.map(own -> Math.round(100 * own / plain)));
    return Table.figure(rate) + percent.map(share -> " (" + share + "%)").orElse("");
  }
}
