package io.postern.server;

import static io.postern.server.Output.count;

import io.postern.manager.admin.ReplicaTable;
import io.postern.manager.admin.StatusTables;
import io.postern.manager.channel.ChannelStatus;
import io.postern.manager.channel.ChannelStatus.ChannelState;
import io.postern.manager.replica.GroupStatus;
import io.postern.manager.status.QueueCounts;
import io.postern.server.messages.OperatorConnection;
import io.postern.server.text.GroupView;
import io.postern.transport.Plural;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The state of a queue manager at one moment, as {@code status} and {@code top} show it. */
record StatusSnapshot(
    String manager,
    List<QueueCounts> queues,
    List<Channel> channels,
    int connections,
    List<Branch> inDoubt,
    List<Trigger> stalledTriggers,
    @Nullable GroupView group) {

  /** An XA branch in doubt. The names are those of {@code --json}. */
  record Branch(
      String id,
      String state,
      String prepared,
      String application,
      String user,
      List<String> queues,
      List<String> messageIds,
      long puts,
      long gets) {
    static Branch of(StatusRows.Row row) {
      return new Branch(
          row.text("XA"),
          row.text("STATE"),
          row.text("PREPARED"),
          row.text("APPLTAG"),
          row.text("USERID"),
          row.list("QUEUES"),
          row.list("MSGIDS"),
          row.number("PUTS"),
          row.number("GETS"));
    }

    List<?> cells() {
      long more = puts + gets - 1;
      String ids =
          messageIds.isEmpty()
              ? ""
              : messageIds.get(0) + (more > 0 ? " and " + count(more) + " more" : "");
      return List.of(id, state, prepared, application, user, String.join(",", queues), ids);
    }
  }

  /** A trigger. It is stalled if something keeps it from starting a program. */
  record Trigger(String queue, String state, String cause) {
    static Trigger of(StatusRows.Row row) {
      return new Trigger(row.text("QUEUE"), row.text("STATUS"), row.text("CAUSE"));
    }

    boolean isStalled() {
      return !List.of("ARMED", "STARTING", "SERVED").contains(state);
    }
  }

  /** What is shown of a channel. The names are those of {@code --json}. */
  record Channel(
      String name,
      String type,
      ChannelState state,
      String partner,
      long messages,
      long inDoubt,
      String error) {
    static Channel of(ChannelStatus c) {
      return new Channel(
          c.name(), c.type(), c.state(), c.partner(), c.messages(), c.inDoubt(), c.error());
    }

    List<?> cells() {
      return List.of(name, type, state, partner, messages, inDoubt, error);
    }
  }

  static StatusSnapshot take(OperatorConnection admin) {
    return new StatusSnapshot(
        admin.manager(),
        StatusTables.queues(admin.status("QSTATUS")),
        StatusTables.channels(admin.status("CHSTATUS")).stream().map(Channel::of).toList(),
        StatusTables.rowCount(admin.status("CONN")) - 1, // Without this command's own.
        StatusRows.askIfKnown(admin, "XA", Branch::of),
        StatusRows.askIfKnown(admin, "TRIGSTATUS", Trigger::of).stream()
            .filter(Trigger::isStalled)
            .toList(),
        groupOf(admin).map(GroupView::of).orElse(null));
  }

  /** The leader's view of its group, or nothing from a lone queue manager. */
  static Optional<GroupStatus> groupOf(OperatorConnection admin) {
    try {
      return ReplicaTable.decode(admin.status(ReplicaTable.SUBJECT));
    } catch (Refusal refusal) {
      if (refusal.reason() != Reason.UNKNOWN_OBJECT_NAME) {
        throw refusal;
      }
      return Optional.empty(); // Its release has no replicas.
    }
  }

  /** The same, with the role of the replica through which the leader was reached. */
  StatusSnapshot seenBy(GroupStatus replica) {
    GroupView led = Objects.requireNonNull(group);
    GroupView seen =
        new GroupView(
            replica.role(), led.term(), led.leader(), replica.waitingFor(), led.replicas());
    return new StatusSnapshot(
        manager, queues, channels, connections, inDoubt, stalledTriggers, seen);
  }

  /** A line about the lead, and a table of the replicas. */
  static String describe(GroupView group) {
    return "%s%n%s%s"
        .formatted(
            "Role %s, term %s, leader %s"
                .formatted(group.role(), group.term(), Objects.toString(group.leader(), "none")),
            group.waitingFor() == null
                ? ""
                : Output.plain(group.waitingFor()) + System.lineSeparator(),
            Output.section(
                List.of("REPLICA", "VOTES", "REACHABLE", "LAG"),
                group.replicas(),
                one ->
                    List.of(
                        one.address(),
                        one.votes() ? "yes" : "no",
                        one.reachable() ? "yes" : "no",
                        one.lag() == null ? "" : one.lag())));
  }

  /** A headline, a table of queues, and any channels, stalled triggers and work in doubt. */
  String screen(String queueTable) {
    return "%s: %s on %s, %s%n%s%n%s%s%s%s"
        .formatted(
            manager,
            counted(queues.stream().mapToLong(QueueCounts::depth).sum(), "message"),
            counted(queues.size(), "queue"),
            counted(connections, "connection"),
            group == null ? "" : describe(group),
            queueTable,
            Output.section(
                List.of("CHANNEL", "TYPE", "STATE", "PARTNER", "MESSAGES", "IN DOUBT", "ERROR"),
                channels,
                Channel::cells),
            Output.section(
                List.of("TRIGGERED QUEUE", "STATE", "CAUSE"),
                stalledTriggers,
                one -> List.of(one.queue(), one.state(), one.cause())),
            Output.section(
                List.of(
                    "XA BRANCH IN DOUBT",
                    "STATE",
                    "SINCE",
                    "APPLICATION",
                    "USER",
                    "QUEUES",
                    "MESSAGES"),
                inDoubt,
                Branch::cells));
  }

  private static String counted(long number, String noun) {
    return count(number) + " " + Plural.nounFor(number, noun);
  }
}
