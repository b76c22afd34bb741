package io.postern.benchmarks;

import io.postern.benchmarks.load.Group;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how each workload is run. */
final class RunOptions {
  /** After its first round a workload's code is compiled, and it only has to get up to speed. */
  private static final double LATER_WARM_UP_S = 1;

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
      description = "Of each round of each workload. The default depends on the group.")
  private @Nullable Double warmUpS;

  @Option(
      names = "--seconds",
      paramLabel = "S",
      description = "Measured. The default depends on the group.")
  private @Nullable Double measuredS;

  @Option(
      names = "--attempts",
      description = "At each round, while the host steals CPU time. Default: ${DEFAULT-VALUE}.")
  int attempts = 3;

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

  double warmUpS(Group group, int round) {
    if (warmUpS != null) {
      return warmUpS;
    }
    return round == 1 ? group.warmUpS() : Math.min(group.warmUpS(), LATER_WARM_UP_S);
  }

  double measuredS(Group group) {
    return measuredS == null ? group.measuredS() : measuredS;
  }
}
