package io.postern.benchmarks;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The options that say how each workload is run. */
final class RunOptions {
  @Option(names = "--rounds", description = "Default: ${DEFAULT-VALUE}. The median is reported.")
  int rounds = 3;

  @Option(
      names = "--jvm-warm-up",
      paramLabel = "S",
      description = "Of each new server and driver. Default: ${DEFAULT-VALUE}.")
  double jvmWarmUpS = 10;

  @Option(
      names = "--warm-up",
      paramLabel = "S",
      description = "Of each workload. Default: ${DEFAULT-VALUE}.")
  double warmUpS = 1.5;

  @Option(
      names = "--seconds",
      paramLabel = "S",
      description = "Measured. Default: ${DEFAULT-VALUE}.")
  double measuredS = 2;

  @Option(
      names = "--bytes",
      description = "In a body, unless the workload names a size. Default: ${DEFAULT-VALUE}.")
  int bytes = 1024;

  @Option(
      names = "--depth",
      description = "Messages queued for restart and heap. Default: ${DEFAULT-VALUE}.")
  int depth = 1_000_000;

  @Option(
      names = "--server-option",
      paramLabel = "OPTION",
      description = "For each server's JVM. May be repeated.")
  List<String> serverOptions = new ArrayList<>();

  @Option(
      names = "--driver-option",
      paramLabel = "OPTION",
      description = "For each driver's JVM. May be repeated.")
  List<String> driverOptions = new ArrayList<>();
}
