package io.postern.manager.admin;

import static io.postern.manager.admin.OperatorCommands.byOperatorOnly;

import io.postern.manager.definition.AttributeKind;
import io.postern.manager.mqsc.Parameter;
import io.postern.manager.mqsc.Verb;
import io.postern.manager.operator.MessageAdministration;
import io.postern.manager.operator.Operator;
import io.postern.manager.operator.Reply;
import io.postern.transport.frame.ListedMessage;
import io.postern.transport.frame.MessageAction;
import io.postern.transport.frame.MessagePage;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.frame.MessageState;
import io.postern.transport.message.Address;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The commands on the messages of a queue (QMSG) or of a durable subscription (SUBMSG). Owned by
 * the core's thread.
 */
record MessageCommands(MessageAdministration operations) {
  private static final String OF_QUEUE = "QMSG";
  private static final String OF_SUBSCRIPTION = "SUBMSG";
  private static final List<String> CONDITIONS = List.of("SELECTOR", "SEARCH", "STATE", "KEY");
  private static final String CONDITION_SYNTAX =
      " [SELECTOR('text')] [SEARCH('text')] [STATE(states)] [KEY(key)] [MAXMSGS(n)]";
  private static final String COUNT_SYNTAX = " [COUNT] [UPTO(mark)]";
  private static final AttributeKind<Integer> MAXMSGS =
      new AttributeKind.Range(1, Integer.MAX_VALUE, "");

  void addTo(CommandTable commands) {
    for (String object : List.of(OF_QUEUE, OF_SUBSCRIPTION)) {
      String name = object.equals(OF_QUEUE) ? "(queue)" : "(name) [CLIENTID(id)]";
      String selecting = name + CONDITION_SYNTAX;
      commands.add(
          Verb.DISPLAY,
          object,
          selecting + " [AFTER(key)] [keywords]",
          "Shows a page of messages, in any state.",
          this::display);
      commands.add(
          Verb.DELETE,
          object,
          selecting + COUNT_SYNTAX,
          "Deletes the selected messages.",
          byOperatorOnly(this::delete));
      commands.add(
          Verb.PURGE,
          object,
          name + COUNT_SYNTAX,
          "Deletes all messages that nobody holds, even while consumers are attached.",
          byOperatorOnly(this::purge));
      commands.add(
          Verb.MOVE,
          object,
          selecting + " TO(destination)" + COUNT_SYNTAX,
          "Moves messages, ids and all.",
          byOperatorOnly(this::move));
    }
    commands.add(
        Verb.REPLAY,
        OF_QUEUE,
        "(queue)" + CONDITION_SYNTAX + COUNT_SYNTAX,
        "Sends dead letters, or a backout queue's messages, back where they were going.",
        byOperatorOnly(this::replay));
    commands.add(
        Verb.PUT,
        OF_QUEUE,
        "(destination) TEXT('text')",
        "Sends a text message.",
        byOperatorOnly(this::put));
  }

  private void display(CommandRequest request) {
    if (request.command().where() != null) {
      throw new IllegalArgumentException(
          request.title() + " takes no WHERE. Use SELECTOR, SEARCH or STATE");
    }
    List<String> keywords = keywords(request, CONDITIONS, "MAXMSGS", "AFTER");
    for (Parameter parameter : request.command().parameters()) {
      if (!parameter.isBare() && !keywords.contains(parameter.keyword())) {
        throw new IllegalArgumentException(
            "%s does not take %s. Use SELECTOR, SEARCH or STATE"
                .formatted(request.title(), parameter));
      }
    }
    operations.list(
        operator(request),
        selection(request),
        text(request, "AFTER"),
        request.value("MAXMSGS", MAXMSGS, "20"),
        MessageTable.BODY_BYTES,
        reply(request, page -> show(request, page, Set.copyOf(keywords))));
    request.defer();
  }

  private static void show(CommandRequest request, MessagePage page, Set<String> applied) {
    List<ListedMessage> messages = page.messages();
    if (messages.isEmpty()) {
      request.print(request.title() + " found nothing.");
      return;
    }
    DisplayCommands.show(request, MessageTable.of(messages), false, applied);
    if (page.more()) {
      request.print(
          "More follow. Add AFTER(%s) to see them."
              .formatted(messages.get(messages.size() - 1).key()));
    }
  }

  private void delete(CommandRequest request) {
    if (CONDITIONS.stream().allMatch(keyword -> text(request, keyword).isBlank())
        && text(request, "MAXMSGS").isBlank()) {
      throw new IllegalArgumentException(
          "%s needs SELECTOR, SEARCH, STATE, KEY or MAXMSGS. PURGE %s deletes every message"
              .formatted(request.title(), request.command().object()));
    }
    act(request, MessageAction.DELETE, keywords(request, CONDITIONS, "MAXMSGS", "COUNT", "UPTO"));
  }

  private void purge(CommandRequest request) {
    act(request, MessageAction.DELETE, keywords(request, List.of(), "COUNT", "UPTO"));
  }

  private void move(CommandRequest request) {
    String target = text(request, "TO");
    if (target.isBlank()) {
      throw new IllegalArgumentException(request.title() + " needs TO(destination)");
    }
    act(
        request,
        MessageAction.moveTo(Address.parse(target)),
        keywords(request, CONDITIONS, "MAXMSGS", "COUNT", "UPTO", "TO"));
  }

  private void replay(CommandRequest request) {
    act(request, MessageAction.REPLAY, keywords(request, CONDITIONS, "MAXMSGS", "COUNT", "UPTO"));
  }

  private void act(CommandRequest request, MessageAction action, List<String> keywords) {
    request.allow(keywords.toArray(String[]::new));
    boolean countOnly = request.has("COUNT");
    int limit = request.value("MAXMSGS", MAXMSGS, Integer.toString(Integer.MAX_VALUE));
    String verb = action.kind().participle();
    operations.act(
        operator(request),
        action,
        selection(request),
        limit,
        countOnly,
        reply(
            request,
            result -> {
              request.print(
                  countOnly
                      ? "%s: %s would be %s. With UPTO(%s), no more are taken."
                          .formatted(request.label(), result.done(), verb, result.upTo())
                      : "%s: %s %s.".formatted(request.label(), result.done(), verb));
              result
                  .left()
                  .forEach((cause, count) -> request.print("Left %s: %s".formatted(count, cause)));
              if (!countOnly && result.fallsShortOf(limit)) {
                throw new IllegalArgumentException("some of the selected messages had to stay");
              }
            }));
    request.defer();
  }

  private void put(CommandRequest request) {
    request.allow("TEXT");
    if (request.list("TEXT").isEmpty()) {
      throw new IllegalArgumentException(request.title() + " needs TEXT('text')");
    }
    operations.send(
        operator(request),
        Address.parse(request.name()),
        text(request, "TEXT"),
        reply(
            request, id -> request.changed("Message %s put to %s".formatted(id, request.name()))));
    request.defer();
  }

  private static List<String> keywords(
      CommandRequest request, List<String> conditions, String... others) {
    List<String> all = new ArrayList<>(conditions);
    all.addAll(List.of(others));
    if (request.command().object().equals(OF_SUBSCRIPTION)) {
      all.add("CLIENTID");
    }
    return all;
  }

  private static MessageSelection selection(CommandRequest request) {
    Parameter clientId = request.command().parameter("CLIENTID");
    MessageSelection all =
        request.command().object().equals(OF_QUEUE)
            ? MessageSelection.ofQueue(request.name())
            : MessageSelection.ofSubscription(
                request.name(), clientId == null || clientId.isBare() ? null : clientId.value());
    AttributeKind<MessageState> kind = AttributeKind.Choice.of(MessageState.class);
    Set<MessageState> states = EnumSet.noneOf(MessageState.class);
    for (String state : AttributeKind.items(text(request, "STATE"))) {
      try {
        states.add(kind.read(kind.normalise(state)));
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException("STATE is not valid: " + e.getMessage(), e);
      }
    }
    return all.matching(text(request, "SELECTOR"))
        .containing(text(request, "SEARCH"))
        .in(states)
        .only(text(request, "KEY"))
        .upTo(text(request, "UPTO"));
  }

  /**
   * In a DISPLAY a bare keyword names a column. Elsewhere it is a mistake, and must not select all.
   */
  private static String text(CommandRequest request, String keyword) {
    Parameter parameter = request.command().parameter(keyword);
    if (parameter == null || (parameter.isBare() && request.command().verb() == Verb.DISPLAY)) {
      return "";
    }
    if (isEmpty(keyword, parameter.value())) {
      throw new IllegalArgumentException(keyword + " needs a value in parentheses");
    }
    return parameter.value();
  }

  private static boolean isEmpty(String keyword, String value) {
    return switch (keyword) {
      case "TEXT" -> false;
      case "SEARCH" -> value.isEmpty();
      case "STATE" -> AttributeKind.items(value).isEmpty();
      default -> value.isBlank();
    };
  }

  private static Operator operator(CommandRequest request) {
    return new Operator(request.transcript().user(), request.caller().orElse(null), () -> true);
  }

  private static <T> Reply<T> reply(CommandRequest request, Consumer<T> print) {
    return new Reply<>(
        result -> request.finish(() -> print.accept(result)),
        refusal ->
            request.finish(
                () -> {
                  throw refusal;
                }));
  }
}
