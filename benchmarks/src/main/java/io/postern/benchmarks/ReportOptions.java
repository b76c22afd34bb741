package io.postern.benchmarks;

import io.postern.benchmarks.load.Workload;
import io.postern.benchmarks.report.Chart;
import io.postern.benchmarks.report.Results;
import io.postern.benchmarks.report.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where the figures are kept and shown. */
final class ReportOptions {
  private static final Path PAGE = Path.of("docs", "performance.md");
  private static final Path CHART = Path.of("docs", "performance.svg");

  @Option(
      names = "--results",
      paramLabel = "FILE",
      description = "Default: benchmarks/target/results-BYTES.csv.")
  private @Nullable Path file;

  @Option(
      names = "--write",
      description = "Put all of the file's figures in docs/performance.md and .svg.")
  private boolean write;

  Results results(int bytes) throws IOException {
    return Results.open(
        file == null ? Path.of("benchmarks", "target", "results-" + bytes + ".csv") : file);
  }

  void publish(Results results, List<Workload> shown) throws IOException {
    System.out.println(new Tables(results, shown).all());
    if (write) {
      Files.writeString(
          PAGE, new Tables(results, List.of(Workload.values())).into(Files.readString(PAGE)));
      Files.writeString(CHART, new Chart(results).svg());
    }
  }
}
