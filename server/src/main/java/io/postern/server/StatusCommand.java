package io.postern.server;

import static io.postern.server.Output.count;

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
    try (AdminConnection admin = manager.connect()) {
      now = StatusSnapshot.take(admin);
    }
    if (output.isJson()) {
      Output.json(now);
      return ExitCode.OK;
    }
    List<List<String>> rows =
        now.queues().stream()
            .map(
                queue ->
                    List.of(
                        queue.name(),
                        count(queue.depth()),
                        count(queue.consumers()),
                        count(queue.puts()),
                        count(queue.gets())))
            .toList();
    System.out.printf(
        "%s%n%n%s%s",
        now.headline(),
        Output.table(List.of("QUEUE", "DEPTH", "CONSUMERS", "PUTS", "GETS"), rows),
        now.channelTable());
    return ExitCode.OK;
  }
}
