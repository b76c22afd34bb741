package io.postern.benchmarks.report;

import io.postern.benchmarks.load.Measurement;
import io.postern.benchmarks.load.Workload;
import io.postern.benchmarks.load.Workloads;
import java.util.List;

/**
 * One round of one workload on one server: a line of the results file.
 *
 * @param failure why there is no reading; empty if there is one
 */
public record Sample(
    Workload workload, String server, int round, Measurement measurement, String failure) {
  static final String OURS = "postern";
  static final String HEADER =
      "workload,server,round,value,cpu_us,median_us,pace,steal_percent,failure";

  private static final int COLUMNS = 9;

  public static Sample of(Workload workload, String server, int round, Measurement measurement) {
    return new Sample(workload, server, round, measurement, "");
  }

  /** The cause keeps only the characters that mean nothing in CSV or Markdown. */
  public static Sample failed(Workload workload, String server, int round, Exception cause) {
    String words = String.valueOf(cause.getMessage()).replaceAll("[^\\w.:/]+", " ").strip();
    return new Sample(workload, server, round, Measurement.NONE, "Failed: " + words);
  }

  static Sample parse(String line) {
    List<String> cells = List.of(line.split(",", -1));
    if (cells.size() != COLUMNS) {
      throw new IllegalArgumentException("A result needs the columns " + HEADER + ": " + line);
    }
    return new Sample(
        Workloads.named(cells.get(0)),
        cells.get(1),
        Integer.parseInt(cells.get(2)),
        Measurement.parse(String.join(",", cells.subList(3, COLUMNS - 1))),
        cells.get(COLUMNS - 1));
  }

  public boolean isOurs() {
    return server.equals(OURS);
  }

  boolean succeeded() {
    return failure.isEmpty();
  }

  String line() {
    return String.join(",", workload.toString(), server, "" + round, measurement.text(), failure);
  }

  @Override
  public String toString() {
    String figures = "%10s".formatted(Spread.text(measurement.value()));
    if (measurement.cpuUs() > 0) {
      figures += " a second, %s us of CPU each".formatted(Spread.text(measurement.cpuUs()));
    }
    if (measurement.pace() > 0) {
      figures +=
          " us p99, %s us p50, at %s a second"
              .formatted(Spread.text(measurement.medianUs()), Spread.text(measurement.pace()));
    }
    if (measurement.isDisturbed()) {
      figures += ", %s%% stolen".formatted(Math.round(measurement.stealPercent()));
    }
    return "round %s  %-28s %-14s %s"
        .formatted(round, workload, server, succeeded() ? figures : failure);
  }
}
