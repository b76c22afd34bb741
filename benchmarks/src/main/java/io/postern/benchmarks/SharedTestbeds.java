package io.postern.benchmarks;

import io.postern.benchmarks.load.Group;
import io.postern.benchmarks.load.Measurement;
import io.postern.benchmarks.load.Workload;
import io.postern.benchmarks.load.Workload.Trait;
import io.postern.benchmarks.report.Results;
import io.postern.benchmarks.report.Sample;
import java.io.IOException;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Each product's testbed for some workloads of one setup. A testbed is started and warmed up when
 * it is first needed, and idles while others are measured. After a failure, the product gets a new
 * one. One thread owns them.
 */
final class SharedTestbeds implements AutoCloseable {
  /** A JVM's warm-up is shared among this many workloads at most, as each takes time to set up. */
  private static final int MAX_WARM_UP_WORKLOADS = 10;

  private final List<Workload> workloads;
  private final RunOptions conditions;
  private final Results results;
  private final Map<Product, Testbed> running = new EnumMap<>(Product.class);

  /** The products that have failed in a warm-up. It is then on the measured workload alone. */
  private final Set<Product> failedInWarmUp = EnumSet.noneOf(Product.class);

  SharedTestbeds(List<Workload> workloads, RunOptions conditions, Results results) {
    this.workloads = workloads;
    this.conditions = conditions;
    this.results = results;
  }

  /** Runs one round, and saves its figure or its failure. */
  void measure(Product product, Workload workload, int round)
      throws IOException, InterruptedException {
    Sample sample;
    try {
      sample = Sample.of(workload, product.toString(), round, run(product, workload, round));
    } catch (IOException failure) {
      stop(product);
      sample = Sample.failed(workload, product.toString(), round, failure);
    }
    results.add(sample);
  }

  private Measurement run(Product product, Workload workload, int round)
      throws IOException, InterruptedException {
    Group group = workload.group();
    double warmUpS = conditions.warmUpS(group, round);
    return warmTestbed(product, workload)
        .run(workload, warmUpS, conditions.measuredS(group), pace(workload));
  }

  private Testbed warmTestbed(Product product, Workload next)
      throws IOException, InterruptedException {
    Testbed testbed = running.get(product);
    if (testbed == null) {
      testbed = new Testbed(product, next.setup(), conditions);
      running.put(product, testbed);
      testbed.start();
      warmUp(testbed, product, next);
    }
    return testbed;
  }

  private void warmUp(Testbed testbed, Product product, Workload next)
      throws IOException, InterruptedException {
    double warmUpS = conditions.jvmWarmUpS * next.setup().warmUps();
    List<Workload> loads = warmUpS == 0 ? List.of() : warmUpLoads(product, next);
    for (Workload load : loads) {
      try {
        testbed.run(load, warmUpS / loads.size(), 0, 0);
      } catch (IOException failure) {
        failedInWarmUp.add(product);
        throw new IOException("Warming up on " + load + ": " + failure.getMessage(), failure);
      }
    }
  }

  /** The workloads that are to come. A deep one is used only if there is no other. */
  private List<Workload> warmUpLoads(Product product, Workload next) {
    List<Workload> loads =
        workloads.stream()
            .dropWhile(workload -> !workload.equals(next))
            .filter(product::canRun)
            .map(Workload::unthrottled)
            .filter(workload -> !workload.has(Trait.DEEP))
            .distinct()
            .limit(MAX_WARM_UP_WORKLOADS)
            .toList();
    boolean alone = loads.isEmpty() || failedInWarmUp.contains(product);
    return alone ? List.of(next.unthrottled()) : loads;
  }

  /** Half of the best peer's maximum. */
  private long pace(Workload workload) {
    return workload.group() == Group.LATENCY
        ? Math.round(results.bestPeer(workload.unthrottled()).orElseThrow().value().median() / 2)
        : 0;
  }

  private void stop(Product product) throws IOException {
    Testbed testbed = running.remove(product);
    if (testbed != null) {
      testbed.close();
    }
  }

  @Override
  public void close() throws IOException {
    for (Product product : Product.values()) {
      stop(product);
    }
  }
}
