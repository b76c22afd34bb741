package io.postern.manager.admin;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.ForeignKeywords;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.mqsc.DefinitionWriter;
import io.postern.manager.mqsc.Parameter;
import io.postern.manager.mqsc.Verb;
import io.postern.manager.mqsc.WhereClause;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** DISPLAY: it picks rows and columns from a table, and prints them. Owned by the core's thread. */
final class DisplayCommands {
  /** What every DISPLAY takes after its name, for HELP. */
  static final String OPTIONS = " [keywords|ALL] [WHERE(keyword operator value)]";

  private static final int COLUMN_WIDTH = 40;

  /** The columns that identify a row along with its name. They are always shown. */
  private static final Set<String> HEADINGS = Set.of("TYPE", "CHLTYPE", "STATUS", "EVENT");

  /** Values of TYPE and CHLTYPE that leave nothing out. */
  private static final Set<String> ANY_TYPE = Set.of("ALL", "*", "QUEUE");

  /** Other parameters of IBM MQ that leave nothing out here. */
  private static final Set<String> NO_FILTERS =
      Set.of(
          "DISTYPE(DEFINED)",
          "DURABLE(ALL)",
          "QSGDISP(ALL)",
          "QSGDISP(LIVE)",
          "QSGDISP(QMGR)",
          "SUBTYPE(ALL)",
          "SUBTYPE(USER)",
          "TYPE(LOCAL)");

  private static final Set<String> NAMELESS = Set.of("QMGR", "QMSTATUS", "AUTHREC");

  private DisplayCommands() {}

  static void addTo(CommandTable commands, DisplayTables tables) {
    for (ObjectType type : ObjectType.values()) {
      if (type != ObjectType.SUB) {
        add(
            commands,
            type.name(),
            "the attributes of these objects",
            name -> tables.objects(type, name),
            type != ObjectType.QMGR);
      }
    }
    add(commands, "QUEUE", "the attributes of queues of any type", tables::queues, true);

    add(
        commands,
        "CHSTATUS",
        "the state of channels, and their errors",
        tables::channelStatus,
        false);

    add(commands, "SUB", "subscriptions", tables::subscriptions, false);
  }

  /** With {@code listsBriefly}, a wildcard shows only the headings unless more is asked for. */
  static void add(
      CommandTable commands,
      String object,
      String what,
      Function<String, Table> source,
      boolean listsBriefly) {
    commands.add(
        Verb.DISPLAY,
        object,
        (NAMELESS.contains(object) ? "" : "(name)") + OPTIONS,
        "Shows " + what + ".",
        request -> display(request, source, listsBriefly));
  }

  private static void display(
      CommandRequest request, Function<String, Table> source, boolean listsBriefly) {
    show(request, source.apply(nameIn(request)), listsBriefly, Set.of());
  }

  private static String nameIn(CommandRequest request) {
    return Objects.requireNonNullElse(request.command().name(), "*");
  }

  /** Prints what a command picks from a table. The {@code applied} parameters chose its rows. */
  static void show(CommandRequest request, Table table, boolean listsBriefly, Set<String> applied) {
    boolean generic = nameIn(request).endsWith("*");
    Predicate<Map<String, String>> condition = condition(request, table, applied);
    Set<String> shown = shown(request, table, generic && listsBriefly);
    if (table.rows().isEmpty() && !generic) {
      throw DefaultObjects.missing(request.label());
    }
    List<Map<String, String>> rows = table.rows().stream().filter(condition).toList();
    if (rows.isEmpty()) {
      request.print(request.title() + " found nothing.");
    }
    for (Map<String, String> row : rows) {
      request.transcript().checkRoom();
      print(request, row, shown);
    }
  }

  private static Predicate<Map<String, String>> condition(
      CommandRequest request, Table table, Set<String> applied) {
    List<WhereClause> filters = new ArrayList<>();
    for (Parameter parameter : request.command().parameters()) {
      String keyword = parameter.keyword();
      boolean isType = keyword.equals("TYPE") || keyword.equals("CHLTYPE");
      if (!parameter.isBare()
          && !applied.contains(keyword)
          && !(isType && ANY_TYPE.contains(parameter.value()))
          && !NO_FILTERS.contains(parameter.toString())) {
        String column = isType && table.columns().contains("CHLTYPE") ? "CHLTYPE" : keyword;
        filters.add(new WhereClause(column, WhereClause.Operator.LK, parameter.value()));
      }
    }
    Optional.ofNullable(request.command().where()).ifPresent(filters::add);
    for (WhereClause filter : filters) {
      if (!table.columns().contains(filter.keyword())) {
        throw noColumn(request, table, filter.keyword());
      }
    }
    return row -> filters.stream().allMatch(filter -> passes(row, filter));
  }

  private static boolean passes(Map<String, String> row, WhereClause filter) {
    String value = row.get(filter.keyword());
    return value != null && filter.accepts(value);
  }

  private static Set<String> shown(CommandRequest request, Table table, boolean briefly) {
    Set<String> shown = new HashSet<>();
    for (Parameter parameter : request.command().parameters()) {
      String keyword = parameter.keyword();
      if (!parameter.isBare() || keyword.equals("CURRENT")) {
        continue;
      }
      if (keyword.equals("ALL")) {
        shown.addAll(table.columns());
      } else if (table.columns().contains(keyword)) {
        shown.add(keyword);
      } else if (isShownByIbm(request, keyword)) {
        request.warn(request.title() + " has no " + keyword + " in Postern, so it is not shown");
      } else {
        throw noColumn(request, table, keyword);
      }
    }
    if (shown.isEmpty() && !briefly) {
      shown.addAll(table.columns());
    }
    shown.add(table.columns().get(0));
    shown.addAll(HEADINGS);
    Optional.ofNullable(request.command().where()).map(WhereClause::keyword).ifPresent(shown::add);
    return shown;
  }

  /** There, a channel's status repeats much of its definition. */
  private static boolean isShownByIbm(CommandRequest request, String keyword) {
    Attribute<?> attribute = Attribute.named(keyword);
    return ForeignKeywords.isAttribute(keyword)
        || (request.command().object().equals("CHSTATUS")
            && attribute != null
            && attribute.belongsTo(ObjectType.CHANNEL));
  }

  private static IllegalArgumentException noColumn(
      CommandRequest request, Table table, String keyword) {
    return new IllegalArgumentException(
        "%s has no %s; it has %s"
            .formatted(request.title(), keyword, String.join(", ", table.columns())));
  }

  /** Prints two cells to a line, and indents all lines but a row's first. */
  private static void print(CommandRequest request, Map<String, String> row, Set<String> shown) {
    Iterator<String> cells =
        row.entrySet().stream()
            .filter(cell -> shown.contains(cell.getKey()))
            .map(cell -> cell(cell.getKey(), cell.getValue()))
            .iterator();
    for (String indent = ""; cells.hasNext(); indent = "   ") {
      String line = indent + cells.next();
      if (cells.hasNext()) {
        line += " ".repeat(Math.max(1, COLUMN_WIDTH - line.length())) + cells.next();
      }
      request.print(line);
    }
  }

  private static String cell(String keyword, String value) {
    Attribute<?> attribute = Attribute.named(keyword);
    if (attribute != null && attribute.isFlag()) {
      return DefinitionWriter.flag(attribute, value);
    }
    return keyword + "(" + (value.isEmpty() ? " " : value) + ")";
  }
}
