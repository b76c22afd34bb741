package io.postern.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.benchmarks.report.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class ComparisonIT {
  /** A send waits for a round trip and a sync, each of which takes a millisecond at least. */
  private static final int MOST_SLOW_SENDS_A_SECOND = 500;

  @Test
  void measuresPosternAndSavesTheFigures(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("results.csv");
    int exitCode =
        new CommandLine(new Comparison())
            .execute(
                "--servers=postern",
                "--workloads=jms-template,xa,slow-dups-ok-1",
                "--rounds=1",
                "--jvm-warm-up=0",
                "--warm-up=0",
                "--seconds=2",
                "--results=" + file);

    assertThat(Results.open(file).failures()).isEmpty();
    assertThat(exitCode).isZero();
    List<String> rows = Files.readAllLines(file);
    assertThat(rows).hasSize(4).last().asString().startsWith("slow-dups-ok-1,postern,1,");
    double slowRate = Double.parseDouble(rows.get(3).split(",", -1)[3]);
    assertThat(slowRate).isPositive().isLessThan(MOST_SLOW_SENDS_A_SECOND);
  }
}
