package io.postern.server;

import static io.postern.server.StatusRows.quoted;

import io.postern.manager.trace.Actor;
import io.postern.manager.trace.TraceBuffer;
import io.postern.server.messages.OperatorConnection;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Switches a queue's trace on or off, or shows its events as DISPLAY MSGTRACE does. */
@Command(name = "trace", description = "Show where messages went, or switch a queue's trace on.")
final class TraceCommand implements Callable<Integer> {
  @Mixin private ManagerOptions manager = new ManagerOptions();
  @Mixin private Output output = new Output();

  @Parameters(arity = "0..1", paramLabel = "QUEUE", description = "It may end in *. Default: all.")
  private String queue = "*";

  @Option(names = "--on", description = "Begin to trace the queue.")
  private boolean on;

  @Option(names = "--off", description = "End its trace. The events so far are kept.")
  private boolean off;

  @Option(names = "--message-id", paramLabel = "ID", description = "Only this message's events.")
  private String messageId = "";

  @Option(names = "--correlation-id", paramLabel = "ID", description = "Only those with this id.")
  private String correlationId = "";

  /** One event. The names are those of {@code --json}. */
  record Row(
      String time,
      String event,
      String queue,
      String messageId,
      String correlationId,
      String application,
      String user,
      String address,
      String channel,
      String detail) {

    static Row of(StatusRows.Row row) {
      return new Row(
          row.text("TIME"),
          row.text("EVENT"),
          row.text("QUEUE"),
          row.text("MSGID"),
          row.text("CORRELID"),
          row.text("APPLTAG"),
          row.text("USERID"),
          row.text("CONNAME"),
          row.text("CHANNEL"),
          row.text("DETAIL"));
    }

    List<?> cells() {
      Actor by = new Actor("", application, user, address, channel);
      return List.of(time, event, queue, messageId, by, detail);
    }
  }

  @Override
  public Integer call() throws IOException {
    if ((on || off) && (on == off || queue.endsWith("*") || isQuery())) {
      throw new IllegalArgumentException("give one queue, and only one of --on and --off");
    }
    try (OperatorConnection admin = manager.connect()) {
      return on || off ? change(admin) : show(admin);
    }
  }

  private boolean isQuery() {
    return !messageId.isEmpty() || !correlationId.isEmpty();
  }

  private int change(OperatorConnection admin) {
    OperatorConnection.ScriptOutput printed =
        admin.run("ALTER QLOCAL(%s) MSGTRACE(%s)".formatted(quoted(queue), on ? "ON" : "OFF"));
    (printed.failures() == 0 ? System.out : System.err).print(printed.body());
    return printed.failures() == 0 ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private int show(OperatorConnection admin) {
    String subject =
        "MSGTRACE(%s) MSGID(%s) CORRELID(%s)"
            .formatted(quoted(queue), quoted(messageId), quoted(correlationId));
    List<Row> rows = StatusRows.ask(admin, subject, Row::of);
    if (output.isJson()) {
      rows.forEach(Output::json);
    } else if (!rows.isEmpty()) {
      List<String> headings = List.of("TIME", "EVENT", "QUEUE", "MESSAGE ID", "BY", "DETAIL");
      System.out.print(Output.table(headings, rows, Row::cells));
    }
    if (rows.isEmpty()) {
      System.err.println("The trace has no such event. postern trace QUEUE --on starts one.");
    } else if (rows.size() == TraceBuffer.MAX_FOUND) {
      System.err.println("These are only the latest events. Give an id for the others.");
    }
    return ExitCode.OK;
  }
}
