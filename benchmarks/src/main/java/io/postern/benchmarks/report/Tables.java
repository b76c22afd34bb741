package io.postern.benchmarks.report;

import io.postern.benchmarks.load.Measurement;
import io.postern.benchmarks.load.Workload;
import io.postern.benchmarks.load.WorkloadCategory;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Markdown table for each category of some workloads. */
public record Tables(Results results, List<Workload> workloads) {
  private static final String NONE = "none";

  public String all() {
    return Arrays.stream(WorkloadCategory.values())
        .filter(category -> !rows(category).isEmpty())
        .map(this::table)
        .collect(Collectors.joining("\n"));
  }

  /**
   * A page with each table put between {@code <!-- GROUP -->} and {@code <!-- /GROUP -->}. A
   * category without figures is left as it is.
   */
  public String into(String page) {
    StringBuilder text = new StringBuilder(page);
    for (WorkloadCategory category : WorkloadCategory.values()) {
      if (rows(category).isEmpty()) {
        continue;
      }
      String opening = "<!-- " + category + " -->";
      String closing = "<!-- /" + category + " -->";
      int from = text.indexOf(opening);
      int to = text.indexOf(closing, from);
      if (from < 0 || to < 0) {
        throw new IllegalArgumentException(
            "The page has no place for a table. Add " + opening + " and " + closing);
      }
      text.replace(from + opening.length(), to, "\n\n" + table(category) + "\n");
    }
    return text.toString();
  }

  private List<Workload> rows(WorkloadCategory category) {
    return workloads.stream()
        .filter(workload -> workload.category() == category && results.has(workload))
        .toList();
  }

  private String table(WorkloadCategory category) {
    Map<String, Function<Workload, String>> columns = columns(category);
    List<Workload> rows = rows(category);
    StringBuilder text = new StringBuilder(line(columns.keySet().stream()));
    text.append("|---".repeat(columns.size())).append("|\n");
    rows.forEach(row -> text.append(line(columns.values().stream().map(cell -> cell.apply(row)))));
    if (category == WorkloadCategory.WIDE) {
      text.append(geometricMean(rows));
    }
    for (Sample failure : results.failures()) {
      if (rows.contains(failure.workload())) {
        text.append(
            "\n- `%s` on %s, round %s. %s\n"
                .formatted(
                    failure.workload(), failure.server(), failure.round(), failure.failure()));
      }
    }
    return text.toString();
  }

  /** The cells of a workload, by heading. */
  private Map<String, Function<Workload, String>> columns(WorkloadCategory category) {
    String figure = category == WorkloadCategory.LATENCY ? ", p99 in µs" : "";
    Map<String, Function<Workload, String>> columns = new LinkedHashMap<>();
    columns.put("Workload", row -> "`" + row + "`");
    columns.put("What", Workload::title);
    columns.put("Postern" + figure, row -> value(results.ours(row)));
    columns.put("Best peer" + figure, row -> value(results.bestPeer(row)));
    columns.put("Which", row -> results.bestPeer(row).map(ServerResult::server).orElse(NONE));
    columns.put("Ratio", row -> results.ratio(row).map(Spread::text).orElse(NONE));
    if (category.countsMessages()) {
      columns.put("CPU in µs, Postern / peer", row -> both(row, Measurement::cpuUs));
    } else if (category == WorkloadCategory.LATENCY) {
      columns.put("Median in µs, Postern / peer", row -> both(row, Measurement::medianUs));
      columns.put("Sent a second", row -> both(row, Measurement::pace));
    }
    return columns;
  }

  private static String line(Stream<String> cells) {
    return cells.collect(Collectors.joining(" | ", "| ", " |\n"));
  }

  private static String value(Optional<ServerResult> result) {
    return result.map(one -> one.value().toString()).orElse(NONE);
  }

  private String both(Workload workload, Function<Measurement, Double> figure) {
    return Stream.of(results.ours(workload), results.bestPeer(workload))
        .map(result -> result.map(one -> Spread.text(one.spread(figure).median())).orElse(NONE))
        .collect(Collectors.joining(" / "));
  }

  private String geometricMean(List<Workload> rows) {
    List<Double> ratios =
        rows.stream().flatMap(workload -> results.ratio(workload).stream()).toList();
    if (ratios.size() < 2) {
      return "";
    }
    double mean = Math.exp(ratios.stream().mapToDouble(Math::log).sum() / ratios.size());
    return "\nThe geometric mean of these %s ratios is %s.\n"
        .formatted(ratios.size(), Spread.text(mean));
  }
}
