package io.postern.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/**
 * Fills a queue while the far server is down, and starts that. The clock runs from when it can be
 * reached until a consumer there has the whole backlog, so nothing is moved before it starts.
 */
@Command(
    name = "channel",
    description = "A persistent channel beside an Artemis core bridge with duplicate detection.")
final class ChannelBenchmark implements Callable<Integer> {
  private static final double TARGET = 2;

  @Option(names = "--messages", description = "Default: ${DEFAULT-VALUE}, of 1 KB each.")
  private int messages = 300_000;

  @Option(names = "--rounds", description = "Default: ${DEFAULT-VALUE}. The median is reported.")
  private int rounds = 3;

  @Option(names = "--products", split = ",", description = "Of ${COMPLETION-CANDIDATES}.")
  private List<Product> products = List.of(Product.values());

  @Option(names = "--round-trip", split = ",", description = "Added ms. Default: 0,20.")
  private List<Integer> roundTripsMs = List.of(0, 20);

  @Override
  public Integer call() throws IOException, InterruptedException {
    boolean met = true;
    for (int roundTripMs : roundTripsMs) {
      Map<Product, List<Double>> rates = new EnumMap<>(Product.class);
      for (int round = 0; round < rounds; round++) {
        for (Product product : products) {
          rates
              .computeIfAbsent(product, unused -> new ArrayList<>())
              .add(measure(product, roundTripMs));
        }
      }
      met &= report(roundTripMs, rates);
    }
    return met ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  @SuppressWarnings("try") // The servers and the link only have to be there.
  private double measure(Product product, int roundTripMs)
      throws IOException, InterruptedException {
    int near = Jvm.freePort();
    int far = Jvm.freePort();
    int dialled = roundTripMs == 0 ? far : Jvm.freePort();
    try (Scratch folder = Scratch.create();
        Jvm sending = product.server(folder.path().resolve("near"), near, dialled)) {
      product.client(near, "fill", messages);
      try (Jvm receiving = product.server(folder.path().resolve("far"), far, 0);
          SlowLink link = roundTripMs == 0 ? null : new SlowLink(dialled, far, roundTripMs)) {
        long fromNs = System.nanoTime();
        product.client(far, "drain", messages);
        return messages * 1e9 / (double) (System.nanoTime() - fromNs);
      }
    }
  }

  private static boolean report(int roundTripMs, Map<Product, List<Double>> rates) {
    double ours = 0;
    double best = 0;
    for (var product : rates.entrySet()) {
      List<Double> sorted = product.getValue().stream().sorted().toList();
      double median = sorted.get(sorted.size() / 2);
      System.out.printf(
          "+%d ms  %-24s %,9.0f/s  (%,.0f to %,.0f)%n",
          roundTripMs, product.getKey(), median, sorted.get(0), sorted.get(sorted.size() - 1));
      if (product.getKey() == Product.POSTERN) {
        ours = median;
      } else {
        best = Math.max(best, median);
      }
    }
    if (ours == 0 || best == 0) {
      return true;
    }
    System.out.printf("+%d ms  ratio %.2f, target %.0f%n", roundTripMs, ours / best, TARGET);
    return ours / best >= TARGET;
  }
}
