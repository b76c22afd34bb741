package io.postern.benchmarks.report;

import io.postern.benchmarks.load.Group;
import io.postern.benchmarks.load.Reading;
import io.postern.benchmarks.load.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Markdown table for each group of some workloads. */
public record Tables(Results results, List<Workload> workloads) {
  private static final String NONE = "none";

  private record Column(String heading, Function<Workload, String> cell) {}

  public String all() {
    return Arrays.stream(Group.values())
        .filter(group -> !rows(group).isEmpty())
        .map(this::table)
        .collect(Collectors.joining("\n"));
  }

  /**
   * A page with each table put between {@code <!-- GROUP -->} and {@code <!-- /GROUP -->}. A group
   * without figures is left as it is.
   */
  public String into(String page) {
    StringBuilder text = new StringBuilder(page);
    for (Group group : Group.values()) {
      if (rows(group).isEmpty()) {
        continue;
      }
      String opening = "<!-- " + group + " -->";
      String closing = "<!-- /" + group + " -->";
      int from = text.indexOf(opening);
      int to = text.indexOf(closing, from);
      if (from < 0 || to < 0) {
        throw new IllegalArgumentException(
            "The page has no place for a table. Add " + opening + " and " + closing);
      }
      text.replace(from + opening.length(), to, "\n\n" + table(group) + "\n");
    }
    return text.toString();
  }

  private List<Workload> rows(Group group) {
    return workloads.stream()
        .filter(workload -> workload.group() == group && results.has(workload))
        .toList();
  }

  private String table(Group group) {
    List<Column> columns = columns(group);
    List<Workload> rows = rows(group);
    StringBuilder text = new StringBuilder(line(columns, Column::heading));
    text.append("|---".repeat(columns.size())).append("|\n");
    rows.forEach(workload -> text.append(line(columns, column -> column.cell().apply(workload))));
    if (group == Group.WIDE) {
      text.append(geometricMean(rows));
    }
    for (Sample failure : results.failures()) {
      if (rows.contains(failure.workload())) {
        text.append(
            "\n- `%s` on %s, round %d. %s\n"
                .formatted(
                    failure.workload(), failure.server(), failure.round(), failure.failure()));
      }
    }
    return text.toString();
  }

  private List<Column> columns(Group group) {
    String figure = group == Group.LATENCY ? ", p99 in µs" : "";
    List<Column> columns = new ArrayList<>();
    columns.add(new Column("Workload", workload -> "`" + workload + "`"));
    columns.add(new Column("What", Workload::title));
    columns.add(new Column("Postern" + figure, workload -> value(results.ours(workload))));
    columns.add(new Column("Best peer" + figure, workload -> value(results.bestPeer(workload))));
    columns.add(
        new Column(
            "Which", workload -> results.bestPeer(workload).map(Standing::server).orElse(NONE)));
    columns.add(
        new Column("Ratio", workload -> results.ratio(workload).map(Spread::text).orElse(NONE)));
    if (group.countsMessages()) {
      columns.add(
          new Column("CPU in µs, Postern / peer", workload -> both(workload, Reading::cpuUs)));
    } else if (group == Group.LATENCY) {
      columns.add(
          new Column(
              "Median in µs, Postern / peer", workload -> both(workload, Reading::medianUs)));
      columns.add(new Column("Sent a second", workload -> both(workload, Reading::pace)));
    }
    return columns;
  }

  private static String line(List<Column> columns, Function<Column, String> cell) {
    return columns.stream().map(cell).collect(Collectors.joining(" | ", "| ", " |\n"));
  }

  private static String value(Optional<Standing> standing) {
    return standing.map(one -> one.value().toString()).orElse(NONE);
  }

  private String both(Workload workload, Function<Reading, Double> figure) {
    return Stream.of(results.ours(workload), results.bestPeer(workload))
        .map(standing -> standing.map(one -> Spread.text(one.spread(figure).median())).orElse(NONE))
        .collect(Collectors.joining(" / "));
  }

  private String geometricMean(List<Workload> rows) {
    List<Double> ratios =
        rows.stream().flatMap(workload -> results.ratio(workload).stream()).toList();
    if (ratios.size() < 2) {
      return "";
    }
    double mean = Math.exp(ratios.stream().mapToDouble(Math::log).sum() / ratios.size());
    return "\nThe geometric mean of these %d ratios is %s.\n"
        .formatted(ratios.size(), Spread.text(mean));
  }
}
