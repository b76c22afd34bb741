package io.postern.server;

import io.postern.server.messages.OperatorConnection;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

/** Prints the state of every queue and channel once. */
@Command(name = "status", description = "Show a queue manager's queues and channels.")
final class StatusCommand implements Callable<Integer> {
  @Mixin private ManagerOptions manager = new ManagerOptions();
  @Mixin private Output output = new Output();

  @Override
  public Integer call() throws IOException {
    StatusSnapshot now;
    try (OperatorConnection admin = manager.connect()) {
      now = StatusSnapshot.take(admin);
    }
    if (output.isJson()) {
      Output.json(now);
    } else {
      String queues =
          Output.table(
              List.of("QUEUE", "DEPTH", "CONSUMERS", "PUTS", "GETS"),
              now.queues(),
              one -> List.of(one.name(), one.depth(), one.consumers(), one.puts(), one.gets()));
      System.out.print(now.screen(queues));
    }
    return ExitCode.OK;
  }
}
