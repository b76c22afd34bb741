package io.postern.benchmarks;

import io.postern.benchmarks.load.Driver;
import io.postern.benchmarks.load.Reading;
import io.postern.benchmarks.load.Setup;
import io.postern.benchmarks.load.Workload;
import io.postern.benchmarks.report.Results;
import io.postern.benchmarks.report.Sample;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Queues a deep backlog, and then kills and starts the server once for each round. The backlog is
 * checked at the end, and only then do the figures count.
 */
record Restarts(Product product, Conditions conditions, Results results) {
  static final List<Workload> WORKLOADS = List.of(Workload.RESTART, Workload.HEAP);

  void run() throws IOException, InterruptedException {
    List<Sample> samples;
    try (Rig rig = new Rig(product, Setup.RESTARTED, conditions)) {
      rig.start();
      samples = measure(rig);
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

  private List<Sample> measure(Rig rig) throws IOException, InterruptedException {
    List<Sample> samples = new ArrayList<>();
    long emptyBytes = rig.server().liveHeapBytes();
    long depth = conditions.depth;
    rig.step(Driver.FILL, depth);
    for (int round = 1; round <= conditions.rounds; round++) {
      rig.server().kill();
      long fromNs = System.nanoTime();
      rig.startServer();
      double untilOpenMs = (double) (System.nanoTime() - fromNs) / 1e6;
      double restartMs = untilOpenMs + rig.run(Workload.RESTART, 0, 0, depth--).value();
      double bytesEach = (double) (rig.server().liveHeapBytes() - emptyBytes) / (double) depth;
      samples.add(Sample.of(Workload.RESTART, product.toString(), round, Reading.of(restartMs)));
      samples.add(Sample.of(Workload.HEAP, product.toString(), round, Reading.of(bytesEach)));
    }
    rig.step(Driver.DRAIN, depth);
    return samples;
  }
}
