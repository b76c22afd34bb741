package io.postern.manager.admin;

import static io.postern.manager.admin.OperatorCommands.byOperatorOnly;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.mqsc.Verb;
import io.postern.manager.replica.Group;
import io.postern.manager.replica.GroupStatus;
import io.postern.manager.replica.GroupStatus.Member;
import io.postern.manager.replica.ReplicaAddress;
import io.postern.manager.turn.Effects;
import io.postern.manager.turn.Scheduler;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The commands about a group of replicas. Owned by the core's thread.
 *
 * @param group null for a lone queue manager
 */
record ReplicaCommands(
    @Nullable Group group, Catalog catalog, Scheduler scheduler, Effects effects) {
  private static final Logger LOG = LoggerFactory.getLogger(ReplicaCommands.class);
  private static final int POLL_MS = 10;

  void addTo(CommandTable commands) {
    DisplayCommands.add(
        commands,
        "QMSTATUS",
        "whether this is a lone queue manager or a leader",
        this::managerStatus,
        false);
    DisplayCommands.add(
        commands,
        ReplicaTable.SUBJECT,
        "the replicas of the group",
        name -> ReplicaTable.of(group, name),
        false);
    commands.add(
        Verb.DEFINE,
        "REPLICA",
        "('host:port')",
        "Adds a replica to the group.",
        byOperatorOnly(this::add));
    commands.add(
        Verb.DELETE,
        "REPLICA",
        "('host:port')",
        "Removes a replica from the group.",
        byOperatorOnly(this::remove));
    commands.add(
        Verb.MOVE,
        "LEADER",
        " [TO('host:port')]",
        "Hands the lead to another replica.",
        byOperatorOnly(this::handOver));
  }

  private Table managerStatus(String name) {
    Table.Layout<String> layout =
        new Table.Layout<String>("QMNAME", manager -> manager).with("STATUS", manager -> "RUNNING");
    if (group == null) {
      layout.with("ROLE", manager -> "LONE");
    } else {
      GroupStatus status = group.status();
      List<Member> voters = status.replicas().stream().filter(Member::votes).toList();
      long reachable = voters.stream().filter(Member::reachable).count();
      layout
          .with("ROLE", manager -> status.role())
          .with("TERM", manager -> status.term())
          .with("LEADER", manager -> status.leader())
          .with("QUORUM", manager -> reachable + "/" + voters.size());
    }
    return layout.of(Stream.of(catalog.name()), name);
  }

  private Group requireGroup() {
    if (group == null) {
      throw new IllegalArgumentException(
          catalog.name() + " is a lone queue manager. Start it with --replicas first");
    }
    return group;
  }

  private void add(CommandRequest request) {
    request.allow();
    finishAfter(requireGroup().add(ReplicaAddress.parse(request.name())), request, "added");
  }

  private void remove(CommandRequest request) {
    request.allow();
    ReplicaAddress replica = ReplicaAddress.parse(request.name());
    // A leader that removed itself would be gone before it could answer.
    if (replica.equals(requireGroup().status().leader())) {
      throw Reason.OBJECT_IN_USE.because(replica + " leads. Hand over the lead first");
    }
    finishAfter(requireGroup().remove(replica), request, "removed");
  }

  private void finishAfter(CompletableFuture<Void> change, CommandRequest request, String done) {
    request.defer();
    scheduler.after(
        POLL_MS,
        () -> {
          if (change.isDone()) {
            request.finish(() -> report(change, request, done));
          } else {
            finishAfter(change, request, done);
          }
        });
  }

  private static void report(CompletableFuture<Void> change, CommandRequest request, String done) {
    try {
      change.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof Refusal refusal ? refusal : e;
    }
    request.changed(request.label() + " " + done);
  }

  /** A hand-over closes every connection, so it begins only once the script has been answered. */
  private void handOver(CommandRequest request) {
    request.allow("TO");
    List<String> named = request.list("TO");
    if (request.command().name() != null || named.size() > 1) {
      throw new IllegalArgumentException("Write MOVE LEADER, or MOVE LEADER TO('host:port')");
    }
    ReplicaAddress successor = named.isEmpty() ? null : ReplicaAddress.parse(named.get(0));
    GroupStatus status = requireGroup().status();
    if (successor != null && successor.equals(status.leader())) {
      throw Reason.OBJECT_IN_USE.because(successor + " leads already");
    }
    if (status.replicas().stream()
        .filter(one -> one.votes() && one.reachable() && !one.address().equals(status.leader()))
        .noneMatch(one -> successor == null || one.address().equals(successor))) {
      throw Reason.UNKNOWN_OBJECT_NAME.because(
          successor == null
              ? "No other replica that votes is running, so none can take the lead"
              : successor + " is not a running replica that votes, so it cannot take the lead");
    }
    request.changed(
        "The lead is being handed over to " + Objects.toString(successor, "another replica"));
    request
        .transcript()
        .afterAnswer(
            () ->
                effects.whenDurable(
                    () -> scheduler.after(POLL_MS, () -> beginHandOver(successor))));
  }

  private void beginHandOver(@Nullable ReplicaAddress successor) {
    requireGroup()
        .handOver(successor)
        .whenComplete(
            (none, error) -> {
              if (error != null) {
                LOG.warn("The lead was not handed over: {}", error.getMessage());
              }
            });
  }
}
