package io.postern.benchmarks;

import io.postern.benchmarks.load.Workload;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

/** Shows what earlier comparisons have saved. */
@Command(name = "report", description = "The tables and chart from a results file.")
final class ReportCommand implements Callable<Integer> {
  @Mixin private ReportOptions reportOptions = new ReportOptions();

  @Override
  public Integer call() throws IOException {
    reportOptions.publish(
        reportOptions.results(new RunOptions().bytes), List.of(Workload.values()));
    return ExitCode.OK;
  }
}
