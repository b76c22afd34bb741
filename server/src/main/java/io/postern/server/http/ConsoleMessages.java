package io.postern.server.http;

import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;

import io.postern.server.messages.Addresses;
import io.postern.server.messages.MessageOperations;
import io.postern.server.messages.OperatorConnection;
import io.postern.transport.frame.ActionResult;
import io.postern.transport.frame.MessageAction;
import io.postern.transport.frame.MessagePage;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.frame.MessageState;
import io.postern.transport.message.Address;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.regex.Pattern;

/** Lists messages for the console, and acts on them. Any thread may call it. */
final class ConsoleMessages {
  /** An identifier. Those that start with JMS, but not JMSX or JMS_, are kept for headers. */
  private static final Pattern PROPERTY_NAME =
      Pattern.compile("(?!JMS[^X_])\\p{javaJavaIdentifierStart}\\p{javaJavaIdentifierPart}*");

  private final OperatorConnector connector;

  ConsoleMessages(OperatorConnector connector) {
    this.connector = connector;
  }

  /** The messages that a request describes, whatever its keys. */
  static MessageSelection selection(Fields fields) {
    String subscription = fields.text("subscription");
    String state = fields.text("state");
    MessageSelection all =
        subscription.isEmpty()
            ? MessageSelection.ofQueue(fields.text("queue"))
            : MessageSelection.ofSubscription(subscription, fields.text("clientId"));
    return all.matching(fields.text("selector"))
        .containing(fields.text("search"))
        .in(state.isEmpty() ? Set.of() : Set.of(MessageState.valueOf(state)))
        .upTo(fields.text("upTo"));
  }

  Object page(Fields query, Operator operator) {
    try (OperatorConnection connection = connector.connect(operator)) {
      MessagePage page =
          connection
              .messages()
              .page(
                  selection(query),
                  query.text("after"),
                  Listing.ROWS_PER_PAGE,
                  ConsoleMessage.MAX_BODY_BYTES);
      List<ConsoleMessage> messages = page.messages().stream().map(ConsoleMessage::of).toList();
      return Map.of("messages", messages, "more", page.more());
    }
  }

  /** What {@link #apply} would do, with the mark that keeps it from later arrivals. */
  Object count(Fields query, Operator operator) {
    MessageAction action = action(query);
    try (OperatorConnection connection = connector.connect(operator)) {
      return total(query, (one, limit) -> connection.messages().count(action, one, limit));
    }
  }

  Object apply(Fields fields, Operator operator) {
    MessageAction action = action(fields);
    try (OperatorConnection connection = connector.connect(operator)) {
      return total(fields, (one, limit) -> connection.messages().apply(action, one, limit));
    }
  }

  private static MessageAction action(Fields fields) {
    return switch (fields.text("action")) {
      case "delete" -> MessageAction.DELETE;
      case "replay" -> MessageAction.REPLAY;
      case "move" -> MessageAction.moveTo(Addresses.parse(fields.text("target")));
      default ->
          throw new HttpError(HTTP_BAD_REQUEST, "The action must be delete, move or replay.");
    };
  }

  /** Takes a step for the message of each key, or with no keys one for the whole selection. */
  private static ActionResult total(
      Fields fields, BiFunction<MessageSelection, Long, ActionResult> step) {
    MessageSelection selection = selection(fields);
    long limit = fields.count("limit", Long.MAX_VALUE);
    long done = 0;
    Map<String, Long> left = new TreeMap<>();
    String upTo = "";
    for (String key : fields.text("keys").strip().split(" +", -1)) {
      ActionResult result = step.apply(selection.only(key), limit - done);
      done += result.done();
      result.left().forEach((cause, messages) -> left.merge(cause, messages, Long::sum));
      upTo = key.isEmpty() ? result.upTo() : ""; // A key names no later arrival.
    }
    return new ActionResult(done, left, upTo);
  }

  Object send(Fields fields, Operator operator) {
    Address queue = Address.queue(fields.text("queue"));
    Map<String, String> properties = properties(fields.text("properties"));
    try (OperatorConnection connection = connector.connect(operator)) {
      MessageOperations messages = connection.messages();
      return Map.of(
          "id", messages.send(queue, fields.text("text"), properties, fields.flag("persistent")));
    }
  }

  private static Map<String, String> properties(String lines) {
    Map<String, String> properties = new LinkedHashMap<>();
    for (String line : lines.lines().filter(one -> !one.isBlank()).toList()) {
      String[] pair = line.split("=", 2);
      if (pair.length < 2 || pair[0].isBlank()) {
        throw new HttpError(HTTP_BAD_REQUEST, "A property must be NAME=VALUE, not: " + line);
      }
      String name = pair[0].strip();
      if (!PROPERTY_NAME.matcher(name).matches()) {
        throw new HttpError(
            HTTP_BAD_REQUEST,
            "A property name must be an identifier, and not a JMS header, but is '%s'. postern put takes any name, and sets headers"
                .formatted(name));
      }
      if (properties.put(name, pair[1].strip()) != null) {
        throw new HttpError(HTTP_BAD_REQUEST, "The property " + name + " is given twice.");
      }
    }
    return properties;
  }
}
