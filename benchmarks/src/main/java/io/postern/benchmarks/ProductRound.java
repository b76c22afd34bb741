package io.postern.benchmarks;

import io.postern.benchmarks.load.Measurement;
import io.postern.benchmarks.load.Setup;
import io.postern.benchmarks.load.Workload;
import io.postern.benchmarks.load.WorkloadCategory;
import io.postern.benchmarks.report.Results;
import io.postern.benchmarks.report.Sample;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Runs one product, for one round, on workloads that share a setup. After a failure, the remaining
 * workloads get a new server and driver.
 */
record ProductRound(Product product, int round, RunOptions conditions, Results results) {
  /** A JVM's warm-up is shared among this many workloads at most, as each takes time to set up. */
  private static final int MAX_WARM_UP_WORKLOADS = 7;

  /** The JDK's TLS takes this much longer to compile, for every product. */
  private static final int TLS_WARM_UPS = 3;

  /** The first workloads of a JVM warm up this much longer, since it is still compiling. */
  private static final int EARLY_WARM_UPS = 4;

  void run(List<Workload> workloads) throws IOException, InterruptedException {
    Deque<Workload> left = new ArrayDeque<>(workloads);
    while (!left.isEmpty()) {
      Workload current = left.getFirst();
      try (Testbed testbed = new Testbed(product, current.setup(), conditions)) {
        testbed.start();
        List<Workload> warmUpWorkloads = warmUpWorkloads(left);
        double warmUpS = conditions.jvmWarmUpS * (current.setup() == Setup.TLS ? TLS_WARM_UPS : 1);
        for (Workload workload : warmUpWorkloads) {
          current = workload;
          testbed.run(workload.unthrottled(), warmUpS / warmUpWorkloads.size(), 0, 0);
        }
        for (; !left.isEmpty(); left.removeFirst()) {
          current = left.getFirst();
          Measurement measurement =
              testbed.run(current, warmUpS(current), conditions.measuredS, pace(current));
          if (current.category().countsMessages() && measurement.value() == 0) {
            throw new IOException("Nothing arrived in the measured time");
          }
          results.add(Sample.of(current, product.toString(), round, measurement));
        }
      } catch (IOException failure) {
        results.add(Sample.failed(current, product.toString(), round, failure));
        left.remove(current);
      }
    }
  }

  private double warmUpS(Workload workload) {
    boolean early =
        workload.category() == WorkloadCategory.MAIN
            || workload.category() == WorkloadCategory.LATENCY;
    return conditions.warmUpS * (early ? EARLY_WARM_UPS : 1);
  }

  private List<Workload> warmUpWorkloads(Deque<Workload> left) {
    boolean cold = left.getFirst().setup() == Setup.FRESH || conditions.jvmWarmUpS == 0;
    return left.stream().limit(cold ? 0 : MAX_WARM_UP_WORKLOADS).toList();
  }

  /** Half of the best peer's maximum. */
  private long pace(Workload workload) {
    return workload.category() == WorkloadCategory.LATENCY
        ? Math.round(results.bestPeer(workload.unthrottled()).orElseThrow().value().median() / 2)
        : 0;
  }
}
