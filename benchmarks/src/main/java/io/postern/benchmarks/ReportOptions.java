package io.postern.benchmarks;

import io.postern.benchmarks.load.Workload;
import io.postern.benchmarks.load.Workloads;
import io.postern.benchmarks.report.Chart;
import io.postern.benchmarks.report.Headline;
import io.postern.benchmarks.report.Page;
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
  private static final Path README = Path.of("README.md");

  @Option(
      names = "--results",
      paramLabel = "FILE",
      description = "Default: benchmarks/target/results-BYTES.csv.")
  private @Nullable Path file;

  @Option(
      names = "--write",
      description =
          "Put all of the file's figures in docs/performance.md, its chart and README.md.")
  private boolean write;

  Results results(int bytes) throws IOException {
    return Results.open(
        file == null ? Path.of("benchmarks", "target", "results-" + bytes + ".csv") : file);
  }

  void publish(Results results, List<Workload> shown) throws IOException {
    System.out.println(new Tables(results, shown).all());
    if (write) {
      // The ratios are read back from the page, which keeps the groups that the file lacks.
      Page page = new Tables(results, Workloads.ALL).into(new Page(Files.readString(PAGE)));
      Page readme = new Headline(page.ratios()).into(new Page(Files.readString(README)));
      Files.writeString(PAGE, page.text());
      Files.writeString(CHART, new Chart(page.ratios()).svg());
      Files.writeString(README, readme.text());
    }
  }
}
