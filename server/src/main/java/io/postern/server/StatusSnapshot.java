package io.postern.server;

import static io.postern.server.Output.count;

import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The state of a queue manager at one moment, as {@code status} and {@code top} show it. */
record StatusSnapshot(String manager, List<Queue> queues, List<Channel> channels, int connections) {
  /** The counts of puts and gets run from the queue manager's start. */
  record Queue(String name, long depth, long consumers, long puts, long gets) {}

  record Channel(
      String name,
      String type,
      String state,
      String partner,
      long messages,
      long inDoubt,
      String error) {}

  static StatusSnapshot take(AdminConnection admin) {
    return new StatusSnapshot(
        admin.manager(),
        admin.status("QSTATUS").stream().map(StatusSnapshot::queue).toList(),
        admin.status("CHSTATUS").stream().map(StatusSnapshot::channel).toList(),
        admin.status("CONN").size() - 1); // Without this command's own.
  }

  private static Queue queue(Map<String, String> row) {
    return new Queue(
        text(row, "QUEUE"),
        number(row, "CURDEPTH"),
        number(row, "IPPROCS"),
        number(row, "MSGSIN"),
        number(row, "MSGSOUT"));
  }

  private static Channel channel(Map<String, String> row) {
    return new Channel(
        text(row, "CHANNEL"),
        text(row, "CHLTYPE"),
        text(row, "STATUS"),
        text(row, "RQMNAME"),
        number(row, "MSGS"),
        number(row, "CURMSGS"),
        text(row, "ERROR"));
  }

  private static String text(Map<String, String> row, String keyword) {
    return Objects.requireNonNull(row.get(keyword), keyword);
  }

  private static long number(Map<String, String> row, String keyword) {
    return Long.parseLong(text(row, keyword));
  }

  String headline() {
    long depth = queues.stream().mapToLong(Queue::depth).sum();
    return "%s: %s on %s, %s"
        .formatted(
            manager,
            plural(depth, "message"),
            plural(queues.size(), "queue"),
            plural(connections, "connection"));
  }

  private static String plural(long number, String noun) {
    return count(number) + " " + noun + (number == 1 ? "" : "s");
  }

  /** A blank line and a table, or nothing if there is no channel. */
  String channelTable() {
    List<List<String>> rows =
        channels.stream()
            .map(
                one ->
                    List.of(
                        one.name(),
                        one.type(),
                        one.state(),
                        one.partner(),
                        count(one.messages()),
                        count(one.inDoubt()),
                        one.error()))
            .toList();
    List<String> headings =
        List.of("CHANNEL", "TYPE", "STATE", "PARTNER", "MESSAGES", "IN DOUBT", "ERROR");
    return rows.isEmpty() ? "" : System.lineSeparator() + Output.table(headings, rows);
  }
}
