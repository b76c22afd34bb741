package io.postern.benchmarks;

import static io.postern.benchmarks.Product.ARTEMIS_MAPPED;
import static io.postern.benchmarks.Product.ARTEMIS_NIO;
import static io.postern.benchmarks.Product.ARTEMIS_NIO_0;
import static io.postern.benchmarks.Product.CLASSIC;
import static io.postern.benchmarks.Product.POSTERN;
import static org.assertj.core.api.Assertions.assertThat;

import io.postern.benchmarks.load.Measurement;
import io.postern.benchmarks.load.Workload;
import io.postern.benchmarks.load.Workloads;
import io.postern.benchmarks.report.Results;
import io.postern.benchmarks.report.Sample;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ComparisonTest {
  private static final Workload WORKLOAD = Workloads.named("persistent-1");
  private static final List<Product> ALL = List.of(Product.values());

  @Test
  void leavesOutOnlyAPeerThatWasFarBehindTwice(@TempDir Path folder) throws IOException {
    Results results = Results.open(folder.resolve("results.csv"));
    addRound(results, 1, 10, 10, 69, 10, 100);
    assertThat(Comparison.due(WORKLOAD, ALL, 2, results)).isEqualTo(ALL);

    addRound(results, 2, 10, 71, 69, 200, 0);
    // The best median is artemis-mapped's 105, and 70% of that is 73.5.
    assertThat(Comparison.due(WORKLOAD, ALL, 3, results))
        .containsExactly(POSTERN, ARTEMIS_MAPPED, CLASSIC);
  }

  @Test
  void runsEachWorkloadOnTheProductsThatSuitIt() {
    assertThat(Product.candidates(Workloads.named("replicated/dups-ok-16"), ALL))
        .containsExactly(POSTERN, ARTEMIS_NIO_0, ARTEMIS_NIO, ARTEMIS_MAPPED);
    assertThat(Product.candidates(Workloads.named("amqp/non-persistent"), ALL))
        .containsExactly(POSTERN, ARTEMIS_NIO_0);
    assertThat(Product.candidates(Workloads.LONE_SYNC, ALL)).containsExactly(POSTERN);
  }

  @Test
  void givesEachWorkloadANameOfItsOwn() {
    assertThat(Workloads.ALL).extracting(Workload::name).doesNotHaveDuplicates();
  }

  /** The rates are in the order of the products. */
  private static void addRound(Results results, int round, double... rates) throws IOException {
    for (int index = 0; index < rates.length; index++) {
      String server = ALL.get(index).toString();
      results.add(Sample.of(WORKLOAD, server, round, Measurement.of(rates[index])));
    }
  }
}
