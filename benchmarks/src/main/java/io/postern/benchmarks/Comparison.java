package io.postern.benchmarks;

import io.postern.benchmarks.load.Group;
import io.postern.benchmarks.load.Setup;
import io.postern.benchmarks.load.Workload;
import io.postern.benchmarks.load.Workloads;
import io.postern.benchmarks.report.Results;
import io.postern.benchmarks.report.ServerResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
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
  /** Every peer runs this many rounds, so that one bad round cannot put it out. */
  private static final int ROUNDS_FOR_ALL = 2;

  @Option(
      names = "--workloads",
      split = ",",
      paramLabel = "NAME",
      description = "As in the tables. A name that ends in /, such as slow-disk/, is a prefix.")
  private List<String> named = new ArrayList<>();

  @Option(
      names = "--groups",
      split = ",",
      paramLabel = "NAME",
      description = "Of ${COMPLETION-CANDIDATES}. Default: all, unless workloads are named.")
  private List<Group> groups = new ArrayList<>();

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
    List<Workload> chosen = chosen();
    Results results = reportOptions.results(conditions.bytes);
    for (Setup setup : Setup.values()) {
      List<Workload> sharing = chosen.stream().filter(one -> one.setup() == setup).toList();
      if (setup != Setup.RESTARTED) {
        runOnSharedServers(sharing, results);
      } else if (!sharing.isEmpty()) {
        runRestarts(results);
      }
    }
    reportOptions.publish(results, chosen);
    boolean failed =
        results.failures().stream()
            .anyMatch(sample -> sample.isOurs() && chosen.contains(sample.workload()));
    return failed ? ExitCode.SOFTWARE : ExitCode.OK;
  }

  private List<Workload> chosen() {
    for (String name : named) {
      if (Workloads.ALL.stream().noneMatch(workload -> isNamed(workload, name))) {
        throw new IllegalArgumentException("No workload is named " + name);
      }
    }
    return Workloads.ALL.stream().filter(this::isChosen).toList();
  }

  private boolean isChosen(Workload workload) {
    return (named.isEmpty() && groups.isEmpty())
        || named.stream().anyMatch(name -> isNamed(workload, name))
        || groups.contains(workload.group());
  }

  private static boolean isNamed(Workload workload, String name) {
    return name.endsWith("/") ? workload.name().startsWith(name) : workload.name().equals(name);
  }

  /** The products take turns, so the runs that a ratio compares are seconds apart. */
  private void runOnSharedServers(List<Workload> workloads, Results results)
      throws IOException, InterruptedException {
    try (SharedTestbeds testbeds = new SharedTestbeds(workloads, conditions, results)) {
      for (Workload workload : workloads) {
        List<Product> candidates = candidates(workload, results);
        forgetEarlier(workload, candidates, results);
        for (int round = 1; round <= conditions.rounds; round++) {
          for (Product product : due(workload, candidates, round, results)) {
            testbeds.measure(product, workload, round);
          }
        }
      }
    }
  }

  static List<Product> due(
      Workload workload, List<Product> candidates, int round, Results results) {
    return (round <= ROUNDS_FOR_ALL ? candidates : contenders(workload, candidates, results))
        .stream().filter(product -> !results.has(workload, product.toString(), round)).toList();
  }

  /** Postern, and the peers that are not far behind the best. */
  private static List<Product> contenders(Workload workload, List<Product> among, Results results) {
    return among.stream()
        .filter(
            product ->
                product == Product.POSTERN || !results.isFarBehind(workload, product.toString()))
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
      if (!results.has(Workloads.RESTART, product.toString(), 1)) {
        new Restarts(product, conditions, results).run();
      }
    }
  }

  private List<Product> candidates(Workload workload, Results results) {
    List<Product> able = Product.candidates(workload, products);
    if (workload.group() != Group.LATENCY) {
      return again ? posternAndBestPeer(workload, able, results) : able;
    }
    if (results.bestPeer(workload.unthrottled()).isEmpty()) {
      System.err.printf(
          "%s is left out: measure a peer on %s first%n", workload, workload.unthrottled());
      return List.of();
    }
    return contenders(workload.unthrottled(), able, results);
  }

  private static List<Product> posternAndBestPeer(
      Workload workload, List<Product> among, Results results) {
    String best = results.bestPeer(workload).map(ServerResult::server).orElse("");
    return among.stream()
        .filter(product -> product == Product.POSTERN || product.toString().equals(best))
        .toList();
  }

  private void forgetEarlier(Workload workload, List<Product> candidates, Results results)
      throws IOException {
    if (!resume) {
      List<Product> replaced = again && workload.group() != Group.LATENCY ? candidates : products;
      results.forget(workload, replaced.stream().map(Product::toString).toList());
    }
  }
}
