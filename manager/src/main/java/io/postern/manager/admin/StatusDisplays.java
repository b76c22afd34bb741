package io.postern.manager.admin;

import io.postern.manager.mqsc.Command;
import io.postern.manager.mqsc.Parameter;
import io.postern.manager.mqsc.Verb;
import io.postern.manager.mqsc.WhereClause;
import io.postern.manager.queue.Handle;
import io.postern.manager.queue.Tracer;
import io.postern.manager.status.StatusCollector;
import io.postern.manager.trace.TraceBuffer;
import io.postern.manager.trace.TraceQuery;
import io.postern.manager.turn.Scheduler;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The DISPLAY commands for what is happening now, whose tables may take several turns to gather.
 * Owned by the core's thread.
 */
record StatusDisplays(
    Scheduler scheduler, StatusCollector status, Tracer tracer, DisplayTables tables) {
  /** The most handles or branches in a table, which is made in one turn and sent in one frame. */
  private static final int MAX_ROWS = 10_000;

  /** The parameters that choose a table's rows as it is gathered, rather than filter them after. */
  private static final Set<String> CHOOSING = Set.of("TYPE", "OPENTYPE", "MSGID", "CORRELID");

  void addTo(CommandTable commands) {
    commands.add(
        Verb.DISPLAY,
        "QSTATUS",
        "(queue) [TYPE(QUEUE|HANDLE)] [OPENTYPE(INPUT|OUTPUT)]" + DisplayCommands.OPTIONS,
        "Shows a queue's counts and times, or who has it open.",
        this::display);
    commands.add(
        Verb.DISPLAY,
        "CONN",
        "(id) [TYPE(CONN|HANDLE|ALL)]" + DisplayCommands.OPTIONS,
        "Shows connections, or the queues that they have open.",
        this::display);
    commands.add(
        Verb.DISPLAY,
        "XA",
        "(id)" + DisplayCommands.OPTIONS,
        "Shows the XA branches in doubt, with their owners and messages.",
        this::display);
    commands.add(
        Verb.DISPLAY,
        "TRIGSTATUS",
        "(queue)" + DisplayCommands.OPTIONS,
        "Shows why a triggered queue is not firing.",
        this::display);
    commands.add(
        Verb.DISPLAY,
        "MSGTRACE",
        "(queue) [MSGID(id)] [CORRELID('id')]" + DisplayCommands.OPTIONS,
        "Shows what happened to the messages of queues with MSGTRACE(ON).",
        this::display);
  }

  private void display(CommandRequest request) {
    find(
        request.command(),
        table -> scheduler.soon(() -> request.finish(() -> show(request, table))));
    request.defer();
  }

  private static void show(CommandRequest request, Table table) {
    boolean trace = request.command().object().equals("MSGTRACE");
    boolean handles = text(request.command(), "TYPE").equalsIgnoreCase("HANDLE");
    if (trace && table.rows().isEmpty()) {
      request.print("The trace has no such event. ALTER QLOCAL(name) MSGTRACE(ON) starts one.");
    } else if (handles && table.rows().isEmpty()) {
      request.print(request.title() + " found no handle.");
    } else {
      DisplayCommands.show(request, table, false, CHOOSING);
    }
    if (trace && table.rows().size() == TraceBuffer.MAX_FOUND) {
      request.warn("these are only the latest events. Give a MSGID or CORRELID for the others");
    } else if (table.rows().stream().filter(StatusDisplays::isLimited).count() == MAX_ROWS) {
      request.warn("only " + MAX_ROWS + " are shown. Give more of the name");
    }
  }

  private static boolean isLimited(Map<String, String> row) {
    return "HANDLE".equals(row.get("TYPE")) || row.containsKey("XA");
  }

  /**
   * Gathers the table of a DISPLAY, in this turn or a later one.
   *
   * @throws IllegalArgumentException if the command asks for no such table
   */
  void find(Command command, Consumer<Table> done) {
    String name = Objects.requireNonNullElse(command.name(), "*");
    switch (command.object()) {
      case "QSTATUS" -> {
        if (choice(command, "TYPE", "QUEUE", "HANDLE").equals("HANDLE")) {
          refuseBut(command, "TYPE", "OPENTYPE");
          done.accept(queueHandles(name, choice(command, "OPENTYPE", "ALL", "INPUT", "OUTPUT")));
        } else {
          refuseBut(command, "TYPE");
          status.queues(name, rows -> done.accept(StatusTables.QUEUES.of(rows.stream(), "*")));
        }
      }
      case "CONN" -> {
        refuseBut(command, "TYPE");
        done.accept(connections(name, choice(command, "TYPE", "CONN", "HANDLE", "ALL", "*")));
      }
      case "XA" -> {
        refuseBut(command);
        status.branches(
            name,
            rows ->
                done.accept(
                    IncidentTables.BRANCHES.inOrder(rows.stream().limit(MAX_ROWS).toList())));
      }
      case "TRIGSTATUS" -> {
        refuseBut(command);
        done.accept(IncidentTables.TRIGGERS.of(status.triggers().stream(), name));
      }
      case "MSGTRACE" -> {
        refuseBut(command, "MSGID", "CORRELID");
        TraceQuery query = new TraceQuery(name, text(command, "MSGID"), text(command, "CORRELID"));
        done.accept(IncidentTables.TRACE.inOrder(tracer.find(query)));
      }
      default -> throw new IllegalArgumentException("There is no such table of status");
    }
  }

  private Table queueHandles(String name, String openType) {
    if (!name.endsWith("*") && !status.hasQueue(name)) {
      throw DefaultObjects.missing("QSTATUS(" + name + ")");
    }
    Stream<Handle> wanted = status.handles(name).filter(one -> isOpenFor(one, openType));
    return IncidentTables.QUEUE_HANDLES.of(wanted.limit(MAX_ROWS), "*");
  }

  private static boolean isOpenFor(Handle handle, String openType) {
    return switch (openType) {
      case "INPUT" -> handle.access().isInput();
      case "OUTPUT" -> handle.access() == Handle.Access.OUTPUT;
      default -> true;
    };
  }

  private Table connections(String id, String type) {
    Table connections = tables.connections(id);
    if (type.equals("CONN")) {
      return connections;
    } else if (connections.rows().isEmpty() && !id.endsWith("*")) {
      throw DefaultObjects.missing("CONN(" + id + ")");
    }
    String wanted = id.toUpperCase(Locale.ROOT);
    Stream<Handle> open =
        status
            .handles("*")
            .filter(one -> !one.actor().connection().isEmpty())
            .filter(one -> WhereClause.fits(wanted, one.actor().connection()));
    Table handles = IncidentTables.CONNECTION_HANDLES.of(open.limit(MAX_ROWS), "*");
    return type.equals("HANDLE") ? handles : connections.plus(handles);
  }

  /** A parameter's value, which is the first of the choices if it is not given. */
  private static String choice(Command command, String keyword, String... choices) {
    String given = text(command, keyword).toUpperCase(Locale.ROOT);
    if (!given.isEmpty() && !List.of(choices).contains(given)) {
      throw new IllegalArgumentException(
          "%s takes one of %s, not '%.40s'".formatted(keyword, String.join(", ", choices), given));
    }
    return given.isEmpty() ? choices[0] : given;
  }

  private static String text(Command command, String keyword) {
    Parameter parameter = command.parameter(keyword);
    return parameter == null ? "" : parameter.value();
  }

  private static void refuseBut(Command command, String... allowed) {
    for (String keyword : CHOOSING) {
      if (!text(command, keyword).isEmpty() && !List.of(allowed).contains(keyword)) {
        throw new IllegalArgumentException(
            "This DISPLAY %s does not take %s; remove it".formatted(command.object(), keyword));
      }
    }
  }
}
