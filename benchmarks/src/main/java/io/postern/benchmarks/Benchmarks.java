package io.postern.benchmarks;

import io.postern.benchmarks.load.Workloads;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ScopeType;

/** The entry point. It is run from the root of the project, by {@code benchmarks/run}. */
@Command(
    name = "benchmarks/run",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    subcommands = {
      Comparison.class,
      Micro.class,
      ChannelBenchmark.class,
      ActivationBenchmark.class,
      FailoverBenchmark.class
    })
public final class Benchmarks {
  private static final int UNWIND_LIMIT_S = 30;

  private Benchmarks() {}

  public static void main(String[] arguments) {
    Thread main = Thread.currentThread();
    CompletableFuture<Integer> exitCode = new CompletableFuture<>();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> unwind(main, exitCode)));
    exitCode.complete(new CommandLine(new Benchmarks()).execute(arguments));
    System.exit(exitCode.join());
  }

  @Command(name = "report", description = "The tables and chart from a results file.")
  void report(@Mixin ReportOptions options) throws IOException {
    options.publish(options.results(new RunOptions().bytes), Workloads.ALL);
  }

  /** A run that is cut short still ends its servers and deletes their data. */
  private static void unwind(Thread main, CompletableFuture<Integer> exitCode) {
    main.interrupt();
    exitCode.completeOnTimeout(ExitCode.SOFTWARE, UNWIND_LIMIT_S, TimeUnit.SECONDS).join();
  }
}
