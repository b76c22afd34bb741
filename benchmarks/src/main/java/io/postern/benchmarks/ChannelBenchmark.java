package io.postern.benchmarks;

import io.postern.benchmarks.load.DriverCommand;
import io.postern.benchmarks.load.LoadDriver;
import io.postern.benchmarks.load.Setup;
import io.postern.benchmarks.report.Spread;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/**
 * Fills a queue while the remote server is down, and then starts that server. The time runs from
 * when its port opens until a consumer there has the whole backlog.
 */
@Command(
    name = "channel",
    description = "A persistent channel beside an Artemis core bridge with duplicate detection.")
final class ChannelBenchmark implements Callable<Integer> {
  private static final double TARGET = 2;
  private static final int BODY_BYTES = 1024;
  private static final List<String> HEAP = List.of("-Xmx2g");
  private static final Duration LIMIT = Duration.ofMinutes(10);

  @Option(names = "--messages", description = "Default: ${DEFAULT-VALUE}, of 1 KB each.")
  private int messages = 300_000;

  @Option(names = "--rounds", description = "Default: ${DEFAULT-VALUE}. The median is reported.")
  private int rounds = 3;

  @Option(names = "--products", split = ",", description = "Default: ${DEFAULT-VALUE}.")
  private List<Product> products =
      Stream.of(Product.values()).filter(product -> product != Product.CLASSIC).toList();

  @Option(names = "--round-trip", split = ",", description = "Added ms. Default: 0,20.")
  private List<Integer> roundTripsMs = List.of(0, 20);

  @Override
  public Integer call() throws IOException, InterruptedException {
    boolean met = true;
    for (int roundTripMs : roundTripsMs) {
      Map<Product, List<Double>> rates = new EnumMap<>(Product.class);
      for (int round = 0; round < rounds; round++) {
        for (Product product : products) {
          double rate = measure(product, roundTripMs);
          rates.computeIfAbsent(product, unused -> new ArrayList<>()).add(rate);
        }
      }
      met &= report(roundTripMs, rates);
    }
    return met ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  @SuppressWarnings("try") // The proxy only has to be open.
  private double measure(Product product, int roundTripMs)
      throws IOException, InterruptedException {
    try (ScratchFolder folder = ScratchFolder.create()) {
      ServerConfig near =
          new ServerConfig(Setup.PLAIN, folder.path().resolve("near"), Jvm.freePort());
      ServerConfig far =
          new ServerConfig(Setup.PLAIN, folder.path().resolve("far"), Jvm.freePort());
      int dialled = roundTripMs == 0 ? far.port() : Jvm.freePort();
      try (Jvm sending = start(product, near, dialled)) {
        sending.awaitPort(near.port());
        drive(product, near, LoadDriver.FILL);
        try (Jvm receiving = start(product, far, 0)) {
          receiving.awaitPort(far.port());
          try (LatencyProxy proxy =
              roundTripMs == 0 ? null : new LatencyProxy(dialled, far.port(), roundTripMs)) {
            long fromNs = System.nanoTime();
            drive(product, far, LoadDriver.DRAIN);
            return messages * 1e9 / (double) (System.nanoTime() - fromNs);
          }
        }
      }
    }
  }

  private static Jvm start(Product product, ServerConfig config, int forwardTo) throws IOException {
    return new Jvm(
        Jvm.command(product, "server", HEAP, product.broker.channelEnd(config, forwardTo)));
  }

  private void drive(Product product, ServerConfig config, String task)
      throws IOException, InterruptedException {
    try (DriverJvm driver = new DriverJvm(product, product.broker.classPath(), HEAP, List.of())) {
      String factory = product.broker.factory(false);
      String url = product.broker.url(config, false);
      driver.execute(DriverCommand.step(task, factory, url, BODY_BYTES, messages), LIMIT);
    }
  }

  private static boolean report(int roundTripMs, Map<Product, List<Double>> rates) {
    double ours = 0;
    double best = 0;
    for (var product : rates.entrySet()) {
      Spread rate = Spread.of(product.getValue());
      System.out.printf("+%d ms  %-14s %s a second%n", roundTripMs, product.getKey(), rate);
      if (product.getKey() == Product.POSTERN) {
        ours = rate.median();
      } else {
        best = Math.max(best, rate.median());
      }
    }
    if (ours == 0 || best == 0) {
      return true;
    }
    System.out.printf("+%d ms  ratio %.2f, target %.0f%n", roundTripMs, ours / best, TARGET);
    return ours / best >= TARGET;
  }
}
