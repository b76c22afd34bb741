package io.postern.server;

import io.postern.manager.replica.GroupStatus;
import io.postern.server.messages.OperatorConnection;
import io.postern.server.text.GroupView;
import io.postern.transport.Refusal;
import java.io.IOException;
import java.util.List;
import java.util.Map;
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
    GroupStatus local = manager.localReplica().orElse(null);
    if (local != null && local.leader() == null) {
      return showOnly(local);
    }
    StatusSnapshot now;
    try (OperatorConnection admin = manager.connect()) {
      now = StatusSnapshot.take(admin);
    } catch (Refusal refusal) {
      // The token does not work on a leader that is on another machine.
      if (local == null || local.leads()) {
        throw refusal;
      }
      return showOnly(local);
    }
    if (local != null && now.group() != null) {
      now = now.seenBy(local);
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

  /** Shows what a replica that does not lead knows. It fails if the group has no leader. */
  private int showOnly(GroupStatus local) {
    GroupView group = GroupView.of(local);
    if (output.isJson()) {
      Output.json(Map.of("group", group));
    } else {
      System.out.print(StatusSnapshot.describe(group));
    }
    return local.leader() == null ? ExitCode.SOFTWARE : ExitCode.OK;
  }
}
