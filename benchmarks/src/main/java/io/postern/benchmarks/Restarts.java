package io.postern.benchmarks;

import io.postern.benchmarks.load.LoadDriver;
import io.postern.benchmarks.load.Measurement;
import io.postern.benchmarks.load.Setup;
import io.postern.benchmarks.load.Workload;
import io.postern.benchmarks.load.Workloads;
import io.postern.benchmarks.report.Results;
import io.postern.benchmarks.report.Sample;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Queues a deep backlog, and then kills and starts the server once for each round. The backlog is
 * checked at the end, and only then do the figures count.
 */
record Restarts(Product product, RunOptions conditions, Results results) {
  static final List<Workload> WORKLOADS = List.of(Workloads.RESTART, Workloads.HEAP);

  void run() throws IOException, InterruptedException {
    List<Sample> samples;
    try (Testbed testbed = new Testbed(product, Setup.RESTARTED, conditions)) {
      testbed.start();
      samples = measure(testbed);
    } catch (IOException failure) {
      samples =
          WORKLOADS.stream()
              .map(workload -> Sample.failed(workload, product.toString(), 1, failure))
              .toList();
    }
    for (Sample sample : samples) {
      results.add(sample);
    }
  }

  private List<Sample> measure(Testbed testbed) throws IOException, InterruptedException {
    List<Sample> samples = new ArrayList<>();
    long emptyBytes = testbed.server().liveHeapBytes();
    long depth = conditions.depth;
    testbed.step(LoadDriver.FILL, depth);
    for (int round = 1; round <= conditions.rounds; round++) {
      testbed.server().kill();
      long fromNs = System.nanoTime();
      testbed.startServers();
      double untilOpenMs = (double) (System.nanoTime() - fromNs) / 1e6;
      double restartMs = untilOpenMs + testbed.run(Workloads.RESTART, 0, 0, depth--).value();
      double bytesEach = (double) (testbed.server().liveHeapBytes() - emptyBytes) / (double) depth;
      samples.add(
          Sample.of(Workloads.RESTART, product.toString(), round, Measurement.of(restartMs)));
      samples.add(Sample.of(Workloads.HEAP, product.toString(), round, Measurement.of(bytesEach)));
    }
    testbed.step(LoadDriver.DRAIN, depth);
    return samples;
  }
}
