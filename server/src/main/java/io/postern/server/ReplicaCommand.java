package io.postern.server;

import io.postern.manager.DataFolder;
import io.postern.manager.replica.GroupStatus;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.replication.OfflineReplica;
import io.postern.server.messages.OperatorConnection;
import io.postern.transport.Refusal;
import java.io.Console;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Changes a group. The leader does the work of those subcommands that need it running. */
@Command(name = "replica", description = "Add, remove or detach a replica, or hand over the lead.")
final class ReplicaCommand {
  private static final Duration HAND_OVER_LIMIT = Duration.ofSeconds(30);
  private static final int POLL_MS = 50;

  @Command(name = "add", description = "Add a replica. Then start it, with an empty data folder.")
  int add(@Mixin ManagerOptions manager, @Parameters(paramLabel = "H:P") String address)
      throws IOException {
    change(manager, "DEFINE", address);
    return ExitCode.OK;
  }

  @Command(name = "remove", description = "Remove a replica that does not lead. It then stops.")
  int remove(@Mixin ManagerOptions manager, @Parameters(paramLabel = "H:P") String address)
      throws IOException {
    change(manager, "DELETE", address);
    return ExitCode.OK;
  }

  private static void change(ManagerOptions manager, String verb, String address)
      throws IOException {
    String command = "%s REPLICA('%s')".formatted(verb, ReplicaAddress.parse(address));
    try (OperatorConnection admin = manager.connect()) {
      System.out.print(run(admin, command));
      StatusSnapshot.groupOf(admin)
          .map(group -> group.replicas().stream().map(GroupStatus.Member::address).toList())
          .ifPresent(
              all ->
                  System.out.println("Start replicas with --replicas " + ReplicaAddress.join(all)));
    }
  }

  private static String run(OperatorConnection admin, String command) throws IOException {
    OperatorConnection.ScriptOutput printed = admin.run(command);
    if (printed.failures() > 0) {
      throw new IOException(printed.body().replace("line 1: error: ", "").strip());
    }
    return printed.body();
  }

  @Command(
      name = "hand-over",
      description = "Make another replica the leader, and wait until it is.")
  int handOver(
      @Mixin ManagerOptions manager,
      @Parameters(arity = "0..1", paramLabel = "H:P", description = "Default: the most up to date.")
          @Nullable String address)
      throws IOException, InterruptedException {
    ReplicaAddress wanted = address == null ? null : ReplicaAddress.parse(address);
    GroupStatus before;
    try (OperatorConnection admin = manager.connect()) {
      before = StatusSnapshot.groupOf(admin).orElse(null);
      if (before != null && wanted != null && wanted.equals(before.leader())) {
        System.out.println(wanted + " leads already.");
        return ExitCode.OK;
      }
      run(admin, wanted == null ? "MOVE LEADER" : "MOVE LEADER TO('%s')".formatted(wanted));
    }
    GroupStatus after = awaitTermAfter(Objects.requireNonNull(before).term(), manager);
    ReplicaAddress leader = Objects.requireNonNull(after.leader());
    if (wanted == null ? leader.equals(before.leader()) : !leader.equals(wanted)) {
      throw new IOException("The hand-over failed, and " + leader + " leads. The log says why");
    }
    System.out.printf("%s leads, in term %s.%n", leader, after.term());
    return ExitCode.OK;
  }

  private static GroupStatus awaitTermAfter(long term, ManagerOptions manager)
      throws IOException, InterruptedException {
    long deadlineNs = System.nanoTime() + HAND_OVER_LIMIT.toNanos();
    while (System.nanoTime() - deadlineNs < 0) {
      Thread.sleep(POLL_MS);
      Optional<GroupStatus> now =
          look(manager).filter(one -> one.term() > term && one.leader() != null);
      if (now.isPresent()) {
        return now.get();
      }
    }
    throw new IOException("No new leader was seen in time. See postern status");
  }

  private static Optional<GroupStatus> look(ManagerOptions manager) throws IOException {
    Optional<GroupStatus> local = manager.localReplica();
    if (local.isPresent()) {
      return local;
    }
    try (OperatorConnection admin = manager.connect()) {
      return StatusSnapshot.groupOf(admin);
    } catch (Refusal noLeaderYet) {
      return Optional.empty();
    }
  }

  @Command(
      name = "detach",
      description = "Turn the stopped last replica of a group into a lone queue manager.")
  int detach(@Option(names = "--data", paramLabel = "DIR", required = true) Path data)
      throws IOException {
    DataFolder folder = new DataFolder(data);
    try (OfflineReplica replica = OfflineReplica.lock(folder)) {
      replica.detach();
    }
    System.out.printf(
        "%s is a lone queue manager's folder now. Nothing was lost.%n", folder.path());
    return ExitCode.OK;
  }

  @Command(
      name = "force",
      description =
          "Recover from one stopped replica when a majority is lost. Messages may be lost.")
  int force(
      @Option(names = "--data", paramLabel = "DIR", required = true) Path data,
      @Option(names = "--yes", description = "Do not ask first.") boolean yes)
      throws IOException {
    DataFolder folder = new DataFolder(data);
    try (OfflineReplica replica = OfflineReplica.lock(folder)) {
      List<ReplicaAddress> others = replica.others();
      if (!others.isEmpty()) {
        System.out.println(
            """
            This takes the replica out of its group for good, without %s.
            What they confirmed without it is lost: messages sent then are missing, and those
            consumed then come again. What it had logged, but was never confirmed, takes effect.
            All messages are marked as redelivered, and channels wait for START CHANNEL.
            If a majority of the old replicas ever runs again, there are two queue managers of one name."""
                .formatted(ReplicaAddress.join(others)));
        if (!yes && !isConfirmed()) {
          throw new IOException("nothing was changed. To go on, answer yes or add --yes");
        }
      }
      replica.force();
    }
    System.out.printf(
        "%s is a lone queue manager's folder now. Start it alone, or with --replicas to found a new group.%n",
        folder.path());
    return ExitCode.OK;
  }

  private static boolean isConfirmed() {
    Console console = Output.terminal();
    return console != null && "yes".equals(console.readLine("Type yes to go on: "));
  }
}
