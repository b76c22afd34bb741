package io.postern.manager.admin;

import io.postern.manager.admin.Table.Layout;
import io.postern.manager.channel.ChannelStatus;
import io.postern.manager.channel.ChannelStatus.ChannelState;
import io.postern.manager.session.ConnectionStatus;
import io.postern.manager.status.QueueCounts;
import io.postern.manager.status.QueueStatus;
import io.postern.manager.status.Status.SubscriptionStatus;
import io.postern.transport.frame.ManagerFrame.StatusTable;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The MQSC keywords of the typed status. DISPLAY prints these tables, and a {@link StatusTable}
 * frame carries them to the command line. Its columns go by name, so either end may be the newer.
 */
public final class StatusTables {
  private static final DateTimeFormatter DATE = DateTimeFormatter.ISO_LOCAL_DATE;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("HH.mm.ss", Locale.ROOT);

  static final Layout<QueueStatus> QUEUES =
      new Layout<QueueStatus>("QUEUE", QueueStatus::name)
          .with("TYPE", queue -> "QUEUE")
          .with("CURDEPTH", QueueStatus::depth)
          .with("IPPROCS", QueueStatus::consumers)
          .with("OPPROCS", QueueStatus::senders)
          .with("UNCOM", queue -> queue.unsettled() == 0 ? "NO" : queue.unsettled())
          .with("HELD", QueueStatus::held)
          .with("DELAYED", QueueStatus::delayed)
          .with("PREPARED", QueueStatus::prepared)
          .with("MSGAGE", queue -> queue.oldestAgeMs() / 1000)
          .with("LPUTDATE", queue -> format(DATE, queue.lastPutMs()))
          .with("LPUTTIME", queue -> format(TIME, queue.lastPutMs()))
          .with("LGETDATE", queue -> format(DATE, queue.lastGetMs()))
          .with("LGETTIME", queue -> format(TIME, queue.lastGetMs()))
          .with("MSGSIN", QueueStatus::puts)
          .with("MSGSOUT", QueueStatus::removals);

  static final Layout<ChannelStatus> CHANNELS =
      new Layout<ChannelStatus>("CHANNEL", ChannelStatus::name)
          .with("CHLTYPE", ChannelStatus::type)
          .with("STATUS", ChannelStatus::state)
          .with("CONNAME", ChannelStatus::peer)
          .with("RQMNAME", ChannelStatus::partner)
          .with("MSGS", ChannelStatus::messages)
          .with("LSTSEQNO", ChannelStatus::sequence)
          .with("INDOUBT", status -> status.inDoubt() > 0 ? "YES" : "NO")
          .with("CURMSGS", ChannelStatus::inDoubt)
          .with("ERROR", ChannelStatus::error);

  static final Layout<ConnectionStatus> CONNECTIONS =
      new Layout<ConnectionStatus>("CONN", DisplayTables::id)
          .with("TYPE", connection -> "CONN")
          .with("CONNAME", ConnectionStatus::peer)
          .with("USERID", ConnectionStatus::user)
          .with("APPLTAG", ConnectionStatus::application)
          .with("CHANNEL", ConnectionStatus::channel)
          .with("PROTOCOL", ConnectionStatus::protocol)
          .with("CLIENTID", ConnectionStatus::clientId)
          .with("SESSIONS", ConnectionStatus::sessions)
          .with("CONSUMERS", ConnectionStatus::consumers);

  static final Layout<SubscriptionStatus> SUBSCRIPTIONS =
      new Layout<SubscriptionStatus>("SUB", SubscriptionStatus::name)
          .with("CLIENTID", SubscriptionStatus::clientId)
          .with("TOPICSTR", SubscriptionStatus::topic)
          .with("SELECTOR", SubscriptionStatus::selector)
          .with("DURABLE", one -> one.durable() ? "YES" : "NO")
          .with("CURDEPTH", SubscriptionStatus::depth)
          .with("IPPROCS", SubscriptionStatus::consumers)
          .with("HELD", SubscriptionStatus::held)
          .with("DELAYED", SubscriptionStatus::delayed)
          .with("PREPARED", SubscriptionStatus::prepared);

  private StatusTables() {}

  private static String format(DateTimeFormatter form, long timeMs) {
    return timeMs == 0 ? "" : form.format(Instant.ofEpochMilli(timeMs).atOffset(ZoneOffset.UTC));
  }

  static StatusTable encode(int request, Table table) {
    List<String> cells =
        table.rows().stream()
            .flatMap(row -> table.columns().stream().map(column -> row.getOrDefault(column, "")))
            .toList();
    return new StatusTable(request, table.columns(), cells);
  }

  /** Decodes the answer to an inquiry for QSTATUS. */
  public static List<QueueCounts> queues(StatusTable table) {
    return decode(
        table,
        row ->
            new QueueCounts(
                row.apply("QUEUE"),
                Long.parseLong(row.apply("CURDEPTH")),
                Long.parseLong(row.apply("IPPROCS")),
                Long.parseLong(row.apply("MSGSIN")),
                Long.parseLong(row.apply("MSGSOUT"))));
  }

  /** Decodes the answer to an inquiry for CHSTATUS. */
  public static List<ChannelStatus> channels(StatusTable table) {
    return decode(
        table,
        row ->
            new ChannelStatus(
                row.apply("CHANNEL"),
                row.apply("CHLTYPE"),
                ChannelState.valueOf(row.apply("STATUS")),
                row.apply("CONNAME"),
                row.apply("RQMNAME"),
                Long.parseLong(row.apply("MSGS")),
                Long.parseLong(row.apply("LSTSEQNO")),
                Integer.parseInt(row.apply("CURMSGS")),
                row.apply("ERROR")));
  }

  public static int rowCount(StatusTable table) {
    return table.cells().size() / table.columns().size();
  }

  /**
   * The decoder is given each row as a function from a keyword to its cell, or to "" if it has
   * none.
   */
  public static <T> List<T> decode(StatusTable table, Function<UnaryOperator<String>, T> decoder) {
    List<String> columns = table.columns();
    return IntStream.range(0, rowCount(table))
        .mapToObj(row -> table.cells().subList(row * columns.size(), (row + 1) * columns.size()))
        .map(
            cells ->
                decoder.apply(
                    keyword ->
                        columns.contains(keyword) ? cells.get(columns.indexOf(keyword)) : ""))
        .toList();
  }
}
