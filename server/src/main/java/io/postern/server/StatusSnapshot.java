package io.postern.server;

import static io.postern.server.Output.count;

import io.postern.manager.admin.StatusTables;
import io.postern.manager.channel.ChannelStatus;
import io.postern.manager.channel.ChannelStatus.ChannelState;
import io.postern.manager.status.QueueCounts;
import io.postern.server.messages.OperatorConnection;
import java.util.List;

/** The state of a queue manager at one moment, as {@code status} and {@code top} show it. */
record StatusSnapshot(
    String manager, List<QueueCounts> queues, List<Channel> channels, int connections) {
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
        StatusTables.rowCount(admin.status("CONN")) - 1); // Without this command's own.
  }

  /** A headline, a table of queues, and the channels if there are any. */
  String screen(String queueTable) {
    return "%s: %s on %s, %s%n%n%s%s"
        .formatted(
            manager,
            plural(queues.stream().mapToLong(QueueCounts::depth).sum(), "message"),
            plural(queues.size(), "queue"),
            plural(connections, "connection"),
            queueTable,
            Output.section(
                List.of("CHANNEL", "TYPE", "STATE", "PARTNER", "MESSAGES", "IN DOUBT", "ERROR"),
                channels,
                Channel::cells));
  }

  private static String plural(long number, String noun) {
    return count(number) + " " + noun + (number == 1 ? "" : "s");
  }
}
