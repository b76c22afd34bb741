package io.postern.benchmarks;

import io.postern.benchmarks.load.Group;
import io.postern.benchmarks.load.Setup;
import io.postern.benchmarks.load.Workload;
import io.postern.benchmarks.report.Results;
import io.postern.benchmarks.report.Standing;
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

  @Mixin private Conditions conditions = new Conditions();
  @Mixin private Publication publication = new Publication();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Results results = publication.results(conditions.bytes);
    List<Workload> chosen = Arrays.stream(Workload.values()).filter(this::isChosen).toList();
    Predicate<Workload> paced = workload -> workload.group() == Group.LATENCY;
    Predicate<Workload> restarted = Restarts.WORKLOADS::contains;
    runRounds(chosen.stream().filter(paced.or(restarted).negate()).toList(), results);
    runRounds(chosen.stream().filter(paced).toList(), results);
    if (chosen.stream().anyMatch(restarted)) {
      runRestarts(results);
    }
    publication.publish(results, chosen);
    boolean failed =
        results.failures().stream()
            .anyMatch(sample -> sample.isOurs() && chosen.contains(sample.workload()));
    return failed ? ExitCode.SOFTWARE : ExitCode.OK;
  }

  private boolean isChosen(Workload workload) {
    return (named.isEmpty() && groups.isEmpty())
        || named.contains(workload)
        || groups.contains(workload.group());
  }

  private void runRounds(List<Workload> workloads, Results results)
      throws IOException, InterruptedException {
    Map<Workload, List<Product>> field = new EnumMap<>(Workload.class);
    for (Workload workload : workloads) {
      field.put(workload, entrants(workload, results));
      forgetEarlier(workload, field.get(workload), results);
    }
    for (int round = 1; round <= conditions.rounds; round++) {
      for (Setup setup : Setup.values()) {
        for (Product product : products) {
          new Heat(product, round, conditions, results)
              .run(due(field, setup, product, round, results));
        }
      }
      field.replaceAll((workload, entrants) -> finalists(workload, entrants, results));
    }
  }

  private static List<Workload> due(
      Map<Workload, List<Product>> field,
      Setup setup,
      Product product,
      int round,
      Results results) {
    return field.entrySet().stream()
        .filter(entry -> entry.getValue().contains(product))
        .map(Map.Entry::getKey)
        .filter(
            workload ->
                workload.setup() == setup && !results.has(workload, product.toString(), round))
        .toList();
  }

  private void runRestarts(Results results) throws IOException, InterruptedException {
    List<Product> entrants =
        Restarts.WORKLOADS.stream()
            .flatMap(workload -> entrants(workload, results).stream())
            .distinct()
            .toList();
    for (Workload workload : Restarts.WORKLOADS) {
      forgetEarlier(workload, entrants, results);
    }
    for (Product product : entrants) {
      if (!results.has(Workload.RESTART, product.toString(), 1)) {
        new Restarts(product, conditions, results).run();
      }
    }
  }

  private List<Product> entrants(Workload workload, Results results) {
    if (workload.group() != Group.LATENCY) {
      return again ? finalists(workload, products, results) : Product.entrants(workload, products);
    }
    if (results.bestPeer(workload.flatOut()).isEmpty()) {
      System.err.printf(
          "%s is left out: measure a peer on %s first%n", workload, workload.flatOut());
      return List.of();
    }
    return finalists(workload.flatOut(), products, results);
  }

  /** Postern, and the peer that has done best so far. */
  private static List<Product> finalists(Workload workload, List<Product> among, Results results) {
    List<String> names = among.stream().map(Product::toString).toList();
    String best = results.bestPeer(workload, names::contains).map(Standing::server).orElse("");
    return among.stream()
        .filter(product -> product == Product.POSTERN || product.toString().equals(best))
        .toList();
  }

  private void forgetEarlier(Workload workload, List<Product> entrants, Results results)
      throws IOException {
    if (!resume) {
      List<Product> replaced = again && workload.group() != Group.LATENCY ? entrants : products;
      results.forget(workload, replaced.stream().map(Product::toString).toList());
    }
  }
}
