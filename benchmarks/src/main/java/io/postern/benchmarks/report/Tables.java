package io.postern.benchmarks.report;

import static io.postern.benchmarks.report.Table.NONE;

import io.postern.benchmarks.load.Group;
import io.postern.benchmarks.load.Measurement;
import io.postern.benchmarks.load.Workload;
import io.postern.benchmarks.load.Workloads;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The Markdown tables of each group of some workloads. */
public record Tables(Results results, List<Workload> workloads) {
  public String all() {
    return measuredGroups().stream().map(this::section).collect(Collectors.joining("\n"));
  }

  /** A page with each group between its markers. A group without figures is left as it is. */
  public Page into(Page page) {
    Page filled = page;
    for (Group group : measuredGroups()) {
      filled = filled.with(group.toString(), section(group));
    }
    return filled;
  }

  private List<Group> measuredGroups() {
    return Arrays.stream(Group.values()).filter(group -> !rows(group).isEmpty()).toList();
  }

  private List<Workload> rows(Group group) {
    return workloads.stream()
        .filter(workload -> workload.group() == group && results.has(workload))
        .toList();
  }

  private String section(Group group) {
    List<Workload> rows = rows(group);
    String tables =
        switch (group) {
          case MAIN -> bothDisks(rows);
          case WIDE -> table(group).of(rows) + geometricMean(rows);
          case FEATURES -> new FeatureTable(results).of(rows);
          default -> table(group).of(rows);
        };
    return tables + disturbances(rows) + failures(rows);
  }

  private String bothDisks(List<Workload> rows) {
    List<Workload> quick = rows.stream().filter(row -> !row.setup().hasSlowDisk()).toList();
    List<Workload> slow = rows.stream().filter(row -> row.setup().hasSlowDisk()).toList();
    return Stream.of(
            quick.isEmpty() ? "" : "On the quick disk:\n\n" + table(Group.MAIN).of(quick),
            slow.isEmpty() ? "" : slowDisk(slow))
        .filter(text -> !text.isEmpty())
        .collect(Collectors.joining("\n"));
  }

  private String slowDisk(List<Workload> rows) {
    Optional<Double> syncs = results.ourMedian(Workloads.LONE_SYNC);
    String syncTime =
        syncs
            .map(rate -> ", where a lone sync takes " + Spread.text(1e6 / rate) + " µs")
            .orElse("");
    Function<Workload, Optional<Double>> forEachSync =
        row -> syncs.flatMap(rate -> results.ourMedian(row).map(messages -> messages / rate));
    return "On the slow disk%s:\n\n".formatted(syncTime)
        + table(Group.MAIN)
            .column("Postern's messages for each sync time", forEachSync.andThen(Table::figure))
            .of(rows.stream().filter(row -> !row.equals(Workloads.LONE_SYNC)).toList());
  }

  private Table<Workload> table(Group group) {
    String figure = group == Group.LATENCY ? ", p99 in µs" : "";
    Table<Workload> table =
        new Table<Workload>()
            .column("Workload", row -> "`" + row + "`")
            .column("What", Workload::title)
            .column("Postern" + figure, row -> value(results.ours(row)))
            .column("Best peer" + figure, row -> value(results.bestPeer(row)))
            .column("Which", row -> results.bestPeer(row).map(ServerResult::server).orElse(NONE))
            .column(Page.RATIO, row -> Table.figure(results.ratio(row)));
    if (group.countsMessages()) {
      table.column("CPU in µs, Postern / peer", row -> both(row, Measurement::cpuUs));
    } else if (group == Group.LATENCY) {
      table.column("Median in µs, Postern / peer", row -> both(row, Measurement::medianUs));
      table.column("Sent a second", row -> both(row, Measurement::pace));
    }
    return table;
  }

  private String disturbances(List<Workload> rows) {
    List<Measurement> rounds =
        rows.stream()
            .flatMap(
                row -> Stream.concat(results.ours(row).stream(), results.bestPeer(row).stream()))
            .flatMap(result -> result.measurements().stream())
            .toList();
    long disturbed = rounds.stream().filter(Measurement::isDisturbed).count();
    return disturbed == 0
        ? ""
        : "\nThe host took over %s%% of the CPU time in %s of the %s rounds behind these figures.\n"
            .formatted(Measurement.MAX_STEAL_PERCENT, disturbed, rounds.size());
  }

  private String failures(List<Workload> rows) {
    return results.failures().stream()
        .filter(failure -> rows.contains(failure.workload()))
        .map(
            failure ->
                "\n- `%s` on %s, round %s. %s\n"
                    .formatted(
                        failure.workload(), failure.server(), failure.round(), failure.failure()))
        .collect(Collectors.joining());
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
