package io.postern.benchmarks.load;

import java.util.List;

/** A measured stretch of time, which starts when it is made. */
final class MeasurementWindow {
  private final List<Long> serverPids;
  private final long fromCpuNs;
  private final long fromNs;

  MeasurementWindow(List<Long> serverPids) {
    this.serverPids = serverPids;
    fromCpuNs = cpuNs();
    fromNs = System.nanoTime();
  }

  /** The CPU time that a process has used so far. */
  static long cpuNs(long pid) {
    return ProcessHandle.of(pid)
        .flatMap(process -> process.info().totalCpuDuration())
        .orElseThrow(() -> new IllegalStateException("The server has ended"))
        .toNanos();
  }

  private long cpuNs() {
    return cpuNs(ProcessHandle.current().pid())
        + serverPids.stream().mapToLong(pid -> cpuNs(pid)).sum();
  }

  /** The rate and cost of the messages that have arrived since it started. */
  Measurement close(long messages) {
    double elapsedNs = (double) (System.nanoTime() - fromNs);
    double cpuUs = (double) (cpuNs() - fromCpuNs) / 1e3;
    return new Measurement(
        (double) messages * 1e9 / elapsedNs, cpuUs / (double) Math.max(1, messages), 0, 0, 0);
  }
}
