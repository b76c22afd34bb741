package io.postern.server;

import static io.postern.server.StatusRows.quoted;

import io.postern.server.messages.OperatorConnection;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Lists who has queues open, as DISPLAY QSTATUS TYPE(HANDLE) does. */
@Command(name = "handles", description = "Show who consumes from, browses or sends to each queue.")
final class HandlesCommand implements Callable<Integer> {
  @Mixin private ManagerOptions manager = new ManagerOptions();
  @Mixin private Output output = new Output();

  @Parameters(
      arity = "0..1",
      paramLabel = "QUEUE",
      description = "A queue or subscription. It may end in *. Default: all.")
  private String queue = "*";

  /** One handle. The names are those of {@code --json}. */
  record Row(
      String queue,
      String use,
      String application,
      String user,
      String address,
      String channel,
      String connection,
      String selector,
      long messages,
      long held) {

    static Row of(StatusRows.Row row) {
      String other = row.text("BROWSE").equals("YES") ? "browse" : "send";
      return new Row(
          row.text("QUEUE"),
          row.text("INPUT").equals("NO") ? other : "consume",
          row.text("APPLTAG"),
          row.text("USERID"),
          row.text("CONNAME"),
          row.text("CHANNEL"),
          row.text("CONN"),
          row.text("SELECTOR"),
          row.number("MSGS"),
          row.number("HELD"));
    }

    List<?> cells() {
      String who = connection.isEmpty() ? "channel " + channel : application;
      return List.of(queue, use, who, user, address, messages, held, connection);
    }
  }

  @Override
  public Integer call() throws IOException {
    List<Row> rows;
    try (OperatorConnection admin = manager.connect()) {
      rows = StatusRows.ask(admin, "QSTATUS(%s) TYPE(HANDLE)".formatted(quoted(queue)), Row::of);
    }
    if (output.isJson()) {
      rows.forEach(Output::json);
    } else {
      List<String> headings =
          List.of("QUEUE", "USE", "APPLICATION", "USER", "ADDRESS", "MESSAGES", "HELD", "CONN");
      System.out.print(Output.table(headings, rows, Row::cells));
    }
    return ExitCode.OK;
  }
}
