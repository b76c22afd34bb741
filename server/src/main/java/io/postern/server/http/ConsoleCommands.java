package io.postern.server.http;

import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;

import io.postern.manager.internal.ManagerInternals;
import io.postern.manager.mqsc.DefinitionWriter;
import io.postern.server.messages.OperatorConnection;
import io.postern.server.messages.OperatorConnection.ScriptOutput;
import java.util.Map;
import java.util.Set;

/** The MQSC that an operator types, and that buttons stand for. Any thread may call it. */
final class ConsoleCommands {
  private static final Set<String> DECISIONS = Set.of("COMMIT", "BACKOUT", "FORGET");

  private final OperatorConnector connector;
  private final ManagerInternals internals;

  ConsoleCommands(OperatorConnector connector, ManagerInternals internals) {
    this.connector = connector;
    this.internals = internals;
  }

  /** What to ask before a script runs. A read-only user's script can destroy nothing. */
  Object preview(Fields fields, Operator operator) {
    ScriptPreview preview = new ScriptPreview(internals::status, script -> run(script, operator));
    return Map.of("text", operator.mayAct() ? preview.of(fields.text("script")) : "");
  }

  Object mqsc(Fields fields, Operator operator) {
    ScriptOutput printed = run(fields.text("script"), operator);
    return Map.of("text", printed.body() + printed.counts(), "failures", printed.failures());
  }

  Object switchTrace(Fields fields, Operator operator) {
    String setting = fields.flag("on") ? "ON" : "OFF";
    return require(
        "ALTER QLOCAL(%s) MSGTRACE(%s)".formatted(quoted(fields.text("queue")), setting), operator);
  }

  Object resolve(Fields fields, Operator operator) {
    String action = fields.text("action");
    if (!DECISIONS.contains(action)) {
      throw new HttpError(HTTP_BAD_REQUEST, "The action must be COMMIT, BACKOUT or FORGET.");
    }
    return require(
        "RESOLVE XA(%s) ACTION(%s)".formatted(quoted(fields.text("id")), action), operator);
  }

  /** The end of a line ends a command even within quotes, so no name may have one. */
  private static String quoted(String name) {
    if (name.chars().anyMatch(Character::isISOControl)) {
      throw new HttpError(HTTP_BAD_REQUEST, "A name cannot hold a control character.");
    }
    return DefinitionWriter.quote(name);
  }

  private Object require(String command, Operator operator) {
    ScriptOutput printed = run(command, operator);
    if (printed.failures() > 0) {
      throw new HttpError(HTTP_BAD_REQUEST, printed.body().strip());
    }
    return Map.of();
  }

  private ScriptOutput run(String script, Operator operator) {
    try (OperatorConnection connection = connector.connect(operator)) {
      return connection.run(script);
    }
  }
}
