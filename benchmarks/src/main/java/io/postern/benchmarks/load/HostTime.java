package io.postern.benchmarks.load;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * The ticks of all cores so far, and those of them that were stolen: a virtual machine had work,
 * but its host ran something else. Only Linux reports them. Elsewhere both are zero.
 */
record HostTime(long ticks, long stolenTicks) {
  private static final Path STAT = Path.of("/proc/stat");

  /** Steal is the eighth figure. Those after it are counted in earlier ones. */
  private static final int FIGURES = 8;

  static HostTime now() throws IOException {
    return Files.exists(STAT) ? parse(Files.readAllLines(STAT).get(0)) : new HostTime(0, 0);
  }

  static HostTime parse(String cpuLine) {
    long[] figures =
        Arrays.stream(cpuLine.split(" +", -1))
            .skip(1)
            .limit(FIGURES)
            .mapToLong(Long::parseLong)
            .toArray();
    return new HostTime(Arrays.stream(figures).sum(), figures[FIGURES - 1]);
  }

  double stealPercentSince(HostTime start) {
    return 100.0 * (stolenTicks - start.stolenTicks) / Math.max(1, ticks - start.ticks);
  }
}
