package io.postern.benchmarks;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.benchmarks.report.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** It asserts only that rates are not too high, which holds however busy the machine is. */
class ComparisonIT {
  private static final String LONE_SYNC = "slow-disk/lone-sync";
  private static final String COMMIT_EACH = "slow-disk/commit-each-1";

  /** Each takes 500 µs at least. One more may end just as the measured time starts. */
  private static final int MAX_SLOW_SYNCS_A_SECOND = 2001;

  @Test
  void measuresPosternAndSavesTheFigures(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("results.csv");
    List<String> workloads =
        List.of(
            "jms-template",
            "xa",
            "slow-dups-ok-1",
            LONE_SYNC,
            COMMIT_EACH,
            "features/streamq/tcp-jmscontext/1-kb");
    int exitCode =
        new CommandLine(new Comparison())
            .execute(
                "--servers=postern",
                "--workloads=" + String.join(",", workloads),
                "--rounds=1",
                "--jvm-warm-up=0",
                "--warm-up=0",
                "--seconds=1",
                "--results=" + file);

    assertThat(Results.open(file).failures()).isEmpty();
    assertThat(exitCode).isZero();
    Map<String, Double> rates =
        Files.readAllLines(file).stream()
            .skip(1)
            .map(line -> line.split(",", -1))
            .collect(toMap(cells -> cells[0], cells -> Double.valueOf(cells[3])));
    assertThat(rates).containsOnlyKeys(workloads);
    assertThat(rates.get(LONE_SYNC)).isLessThanOrEqualTo(MAX_SLOW_SYNCS_A_SECOND);
    assertThat(rates.get(COMMIT_EACH)).isLessThanOrEqualTo(MAX_SLOW_SYNCS_A_SECOND);
  }
}
