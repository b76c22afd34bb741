package io.postern.server;

import io.postern.manager.admin.StatusTables;
import io.postern.manager.definition.AttributeKind;
import io.postern.server.messages.OperatorConnection;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Asks a queue manager for a table of status, and reads its rows. */
final class StatusRows {
  /** A row's cells, by their MQSC keywords. */
  record Row(UnaryOperator<String> cells) {
    String text(String keyword) {
      return cells.apply(keyword);
    }

    long number(String keyword) {
      return Long.parseLong(text(keyword));
    }

    List<String> list(String keyword) {
      return AttributeKind.items(text(keyword));
    }
  }

  private StatusRows() {}

  /** The subject is what would follow DISPLAY. */
  static <T> List<T> ask(OperatorConnection admin, String subject, Function<Row, T> reader) {
    return StatusTables.decode(admin.status(subject), cells -> reader.apply(new Row(cells)));
  }

  /** The same, with no rows from a release that lacks the table. */
  static <T> List<T> askIfKnown(OperatorConnection admin, String subject, Function<Row, T> reader) {
    try {
      return ask(admin, subject, reader);
    } catch (Refusal refusal) {
      if (refusal.reason() != Reason.UNKNOWN_OBJECT_NAME) {
        throw refusal;
      }
      return List.of();
    }
  }

  /** A value as MQSC writes it. A line break would end the command, so it is refused. */
  static String quoted(String value) {
    AttributeKind.refuseControlCharacters(value);
    return "'" + value.replace("'", "''") + "'";
  }
}
