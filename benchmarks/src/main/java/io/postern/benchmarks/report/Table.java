package io.postern.benchmarks.report;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The columns of a Markdown table, each of which makes a cell from a row. */
final class Table<R> {
  /** Stands for a figure that is missing. */
  static final String NONE = "none";

  private final Map<String, Function<R, String>> columns = new LinkedHashMap<>();

  static String figure(Optional<Double> figure) {
    return figure.map(Spread::text).orElse(NONE);
  }

  Table<R> column(String heading, Function<R, String> cell) {
    columns.put(heading, cell);
    return this;
  }

  String of(List<R> rows) {
    StringBuilder text = new StringBuilder(line(columns.keySet().stream()));
    text.append("|---".repeat(columns.size())).append("|\n");
    rows.forEach(row -> text.append(line(columns.values().stream().map(cell -> cell.apply(row)))));
    return text.toString();
  }

  private static String line(Stream<String> cells) {
    return cells.collect(Collectors.joining(" | ", "| ", " |\n"));
  }
}
