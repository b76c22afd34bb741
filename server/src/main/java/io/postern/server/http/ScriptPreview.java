package io.postern.server.http;

import io.postern.manager.channel.ChannelStatus;
import io.postern.manager.mqsc.Command;
import io.postern.manager.mqsc.DefinitionWriter;
import io.postern.manager.mqsc.Parameter;
import io.postern.manager.mqsc.Script;
import io.postern.manager.mqsc.Statement;
import io.postern.manager.status.ChannelSummary;
import io.postern.manager.status.QueueStatus;
import io.postern.manager.status.Status;
import io.postern.manager.status.Status.SubscriptionStatus;
import io.postern.server.messages.OperatorConnection.ScriptOutput;
import io.postern.transport.Plural;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Says how many messages the destructive commands of a script would touch. It changes nothing.
 *
 * @param mqsc runs a command with the operator's authority
 */
record ScriptPreview(Supplier<Status> status, Function<String, ScriptOutput> mqsc) {

  /** A line or more for each destructive command, and so empty if the script has none. */
  String of(String text) {
    StringJoiner lines = new StringJoiner("\n");
    Script script = new Script(text);
    for (Statement next = script.next(); next != null; next = script.next()) {
      String effect = next instanceof Command command ? effect(command) : null;
      if (effect != null) {
        lines.add(effect);
      }
    }
    return lines.toString();
  }

  private @Nullable String effect(Command command) {
    String name = command.name();
    if (name == null) {
      return null;
    }
    String title = command.verb() + " " + command.object();
    String heading = title + "(" + name + ")";
    return switch (title) {
      case "CLEAR QLOCAL" -> discards(heading, queueDepth(name));
      case "DELETE QLOCAL" ->
          command.parameter("PURGE") == null ? null : discards(heading, queueDepth(name));
      case "DELETE SUB" -> discards(heading, backlog(name, command.parameter("CLIENTID")));
      case "RESOLVE XA" -> decides(heading, command, prepared(name));
      case "RESOLVE CHANNEL" -> decides(heading, command, inDoubt(name));
      case "DELETE QMSG",
          "DELETE SUBMSG",
          "PURGE QMSG",
          "PURGE SUBMSG",
          "MOVE QMSG",
          "MOVE SUBMSG",
          "REPLAY QMSG" ->
          command.parameter("COUNT") == null ? count(heading, title, name, command) : null;
      default -> null;
    };
  }

  private static String discards(String heading, int count) {
    return "%s would discard %s.".formatted(heading, Plural.of(count, "message"));
  }

  private static String decides(String heading, Command command, int count) {
    Parameter action = command.parameter("ACTION");
    return action != null && action.value().equalsIgnoreCase("FORGET")
        ? heading + " would forget how the branch ended."
        : "%s would decide the fate of %s.".formatted(heading, Plural.of(count, "message"));
  }

  /** Runs the same command with COUNT. */
  private String count(String heading, String title, String name, Command command) {
    StringJoiner counting = new StringJoiner(" ");
    counting.add("%s(%s) COUNT".formatted(title, DefinitionWriter.quote(name)));
    command.parameters().forEach(parameter -> counting.add(written(parameter)));
    ScriptOutput printed = mqsc.apply(counting.toString());
    String answer = printed.body().strip();
    return printed.failures() == 0 ? answer : heading + " could not be counted. " + answer;
  }

  private static String written(Parameter parameter) {
    return parameter.isBare()
        ? parameter.keyword()
        : parameter.values().stream()
            .map(DefinitionWriter::quote)
            .collect(Collectors.joining(",", parameter.keyword() + "(", ")"));
  }

  private int queueDepth(String name) {
    return status.get().queues().stream()
        .filter(queue -> queue.name().equals(name))
        .mapToInt(QueueStatus::depth)
        .sum();
  }

  private int backlog(String name, @Nullable Parameter clientId) {
    return status.get().subscriptions().stream()
        .filter(one -> one.durable() && one.name().equals(name))
        .filter(one -> clientId == null || one.clientId().equals(clientId.value()))
        .mapToInt(SubscriptionStatus::depth)
        .sum();
  }

  private int prepared(String id) {
    return status.get().branches().stream()
        .filter(branch -> branch.id().equalsIgnoreCase(id))
        .mapToInt(branch -> branch.puts() + branch.gets())
        .sum();
  }

  private int inDoubt(String name) {
    return status.get().channels().stream()
        .map(ChannelSummary::channel)
        .filter(channel -> channel.name().equals(name))
        .mapToInt(ChannelStatus::inDoubt)
        .sum();
  }
}
