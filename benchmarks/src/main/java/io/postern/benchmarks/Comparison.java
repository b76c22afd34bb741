package io.postern.benchmarks;

import io.postern.benchmarks.load.Setup;
import io.postern.benchmarks.load.Workload;
import io.postern.benchmarks.load.WorkloadCategory;
import io.postern.benchmarks.report.Results;
import io.postern.benchmarks.report.ServerResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Decides which product runs which workload in each round. */
@Command(
    name = "compare",
    description = "Workloads beside Artemis and ActiveMQ Classic.",
    sortOptions = false)
final class Comparison implements Callable<Integer> {
  @Option(
      names = "--workloads",
      split = ",",
      paramLabel = "NAME",
      description = "Of ${COMPLETION-CANDIDATES}.")
  private List<Workload> named = new ArrayList<>();

  @Option(
      names = "--groups",
      split = ",",
      paramLabel = "NAME",
      description = "Of ${COMPLETION-CANDIDATES}. Default: all, unless workloads are named.")
  private List<WorkloadCategory> groups = new ArrayList<>();

  @Option(
      names = "--servers",
      split = ",",
      paramLabel = "NAME",
      description = "Of ${COMPLETION-CANDIDATES}. Default: all.")
  private List<Product> products = List.of(Product.values());

  @Option(names = "--continue", description = "Measure only what the results file lacks.")
  private boolean resume;

  @Option(names = "--again", description = "Measure only Postern and the file's best peer.")
  private boolean again;

  @Mixin private RunOptions conditions = new RunOptions();
  @Mixin private ReportOptions reportOptions = new ReportOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Results results = reportOptions.results(conditions.bytes);
    List<Workload> chosen = Arrays.stream(Workload.values()).filter(this::isChosen).toList();
    Predicate<Workload> paced = workload -> workload.category() == WorkloadCategory.LATENCY;
    Predicate<Workload> restarted = Restarts.WORKLOADS::contains;
    runRounds(chosen.stream().filter(paced.or(restarted).negate()).toList(), results);
    runRounds(chosen.stream().filter(paced).toList(), results);
    if (chosen.stream().anyMatch(restarted)) {
      runRestarts(results);
    }
    reportOptions.publish(results, chosen);
    boolean failed =
        results.failures().stream()
            .anyMatch(sample -> sample.isOurs() && chosen.contains(sample.workload()));
    return failed ? ExitCode.SOFTWARE : ExitCode.OK;
  }

  private boolean isChosen(Workload workload) {
    return (named.isEmpty() && groups.isEmpty())
        || named.contains(workload)
        || groups.contains(workload.category());
  }

  private void runRounds(List<Workload> workloads, Results results)
      throws IOException, InterruptedException {
    Map<Workload, List<Product>> candidatesByWorkload = new EnumMap<>(Workload.class);
    for (Workload workload : workloads) {
      candidatesByWorkload.put(workload, candidates(workload, results));
      forgetEarlier(workload, candidatesByWorkload.get(workload), results);
    }
    for (int round = 1; round <= conditions.rounds; round++) {
      for (Setup setup : Setup.values()) {
        for (Product product : products) {
          new ProductRound(product, round, conditions, results)
              .run(due(candidatesByWorkload, setup, product, round, results));
        }
      }
      candidatesByWorkload.replaceAll(
          (workload, candidates) -> posternAndBestPeer(workload, candidates, results));
    }
  }

  private static List<Workload> due(
      Map<Workload, List<Product>> candidatesByWorkload,
      Setup setup,
      Product product,
      int round,
      Results results) {
    return candidatesByWorkload.entrySet().stream()
        .filter(entry -> entry.getValue().contains(product))
        .map(Map.Entry::getKey)
        .filter(
            workload ->
                workload.setup() == setup && !results.has(workload, product.toString(), round))
        .toList();
  }

  private void runRestarts(Results results) throws IOException, InterruptedException {
    List<Product> candidates =
        Restarts.WORKLOADS.stream()
            .flatMap(workload -> candidates(workload, results).stream())
            .distinct()
            .toList();
    for (Workload workload : Restarts.WORKLOADS) {
      forgetEarlier(workload, candidates, results);
    }
    for (Product product : candidates) {
      if (!results.has(Workload.RESTART, product.toString(), 1)) {
        new Restarts(product, conditions, results).run();
      }
    }
  }

  private List<Product> candidates(Workload workload, Results results) {
    if (workload.category() != WorkloadCategory.LATENCY) {
      return again
          ? posternAndBestPeer(workload, products, results)
          : Product.candidates(workload, products);
    }
    if (results.bestPeer(workload.unthrottled()).isEmpty()) {
      System.err.printf(
          "%s is left out: measure a peer on %s first%n", workload, workload.unthrottled());
      return List.of();
    }
    return posternAndBestPeer(workload.unthrottled(), products, results);
  }

  /** Postern, and the peer that has done best so far. */
  private static List<Product> posternAndBestPeer(
      Workload workload, List<Product> among, Results results) {
    List<String> names = among.stream().map(Product::toString).toList();
    String best = results.bestPeer(workload, names::contains).map(ServerResult::server).orElse("");
    return among.stream()
        .filter(product -> product == Product.POSTERN || product.toString().equals(best))
        .toList();
  }

  private void forgetEarlier(Workload workload, List<Product> candidates, Results results)
      throws IOException {
    if (!resume) {
      List<Product> replaced =
          again && workload.category() != WorkloadCategory.LATENCY ? candidates : products;
      results.forget(workload, replaced.stream().map(Product::toString).toList());
    }
  }
}
