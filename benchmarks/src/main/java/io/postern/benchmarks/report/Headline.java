package io.postern.benchmarks.report;

import io.postern.benchmarks.load.Group;
import io.postern.benchmarks.load.Workload;
import io.postern.benchmarks.load.Workloads;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The README's table: the main and latency ratios on both disks, and the worst of all. */
public record Headline(Map<Workload, Double> ratios) {
  private record Row(String what, String quick, String slow) {}

  public Page into(Page readme) {
    List<Row> rows = new ArrayList<>();
    for (Workload workload : Workloads.ALL) {
      Group group = workload.group();
      if ((group == Group.MAIN || group == Group.LATENCY) && !workload.setup().hasSlowDisk()) {
        rows.add(row(workload));
      }
    }
    rows.add(worstRow());
    Table<Row> table =
        new Table<Row>()
            .column("Times as good as the best peer", Row::what)
            .column("Quick disk", Row::quick)
            .column("Slow disk", Row::slow);
    return readme.with("headline", table.of(rows));
  }

  private Row row(Workload quick) {
    String prefix = quick.group() == Group.LATENCY ? "99th percentile of latency: " : "";
    String slow = Workloads.onSlowDisk(quick).map(this::ratio).orElse("no syncs");
    return new Row(prefix + quick.title(), ratio(quick), slow);
  }

  private Row worstRow() {
    Optional<Workload> quick = worst(false);
    Optional<Workload> slow = worst(true);
    return new Row(
        "The worst of all groups: %s and %s".formatted(name(quick), name(slow)),
        quick.map(this::ratio).orElse(Table.NONE),
        slow.map(this::ratio).orElse(Table.NONE));
  }

  private Optional<Workload> worst(boolean slowDisk) {
    return ratios.entrySet().stream()
        .filter(entry -> entry.getKey().setup().hasSlowDisk() == slowDisk)
        .min(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey);
  }

  private static String name(Optional<Workload> workload) {
    return workload.map(one -> "`" + one + "`").orElse(Table.NONE);
  }

  private String ratio(Workload workload) {
    return Table.figure(Optional.ofNullable(ratios.get(workload)));
  }
}
