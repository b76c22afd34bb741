package io.postern.server;

import io.postern.server.messages.OperatorConnection;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Measures a running queue manager through the JMS API, on a queue that it defines and deletes. */
@Command(name = "perf", description = "Measure a queue manager's rate and latency from here.")
final class PerfCommand implements Callable<Integer> {
  @Mixin private ManagerOptions manager = new ManagerOptions();
  @Mixin private Output output = new Output();

  @Option(names = "--producers", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
  private int producers = 1;

  @Option(names = "--consumers", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
  private int consumers = 1;

  @Option(names = "--bytes", paramLabel = "N", description = "Default: ${DEFAULT-VALUE} a body.")
  private int bytes = 1024;

  @Option(
      names = "--batch",
      paramLabel = "N",
      description = "Commit every N messages. Default: no transactions.")
  private int batch;

  @Option(names = "--non-persistent", description = "Send non-persistent messages.")
  private boolean nonPersistent;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "Default: ${DEFAULT-VALUE}, of which the first third is warm-up.")
  private double seconds = 15;

  @Override
  public Integer call() throws IOException, JMSException, InterruptedException {
    PerfRun.Plan plan =
        new PerfRun.Plan(producers, consumers, bytes, batch, !nonPersistent, seconds);
    String queue = "SYSTEM.PERF." + Long.toHexString(System.nanoTime());
    PerfRun.PerfResult result;
    try (OperatorConnection admin = manager.connect();
        ProgressLine progress = new ProgressLine("messages")) {
      OperatorConnection.ScriptOutput defined = admin.run("DEFINE QLOCAL('" + queue + "')");
      if (defined.failures() > 0) {
        throw new IOException(defined.body());
      }
      try {
        result =
            new PerfRun(manager.login().factory(""), queue, plan)
                .run(done -> progress.reached(done, 0));
      } finally {
        admin.run("DELETE QLOCAL('" + queue + "') PURGE");
      }
    }
    if (output.isJson()) {
      Output.json(result);
    } else {
      System.out.print(
          Output.table(
              List.of("MESSAGES/S", "P50 US", "P99 US", "MAX US"),
              List.of(result),
              one -> List.of(one.messagesPerSecond(), one.p50Us(), one.p99Us(), one.maxUs())));
    }
    return ExitCode.OK;
  }
}
