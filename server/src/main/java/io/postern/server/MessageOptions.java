package io.postern.server;

import io.postern.server.messages.Addresses;
import io.postern.server.messages.OperatorConnection;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.frame.MessageState;
import io.postern.transport.message.Address;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options by which a command picks messages in any state, on a queue or a subscription. */
final class MessageOptions {
  @Mixin private Selection selection = new Selection();

  @Option(
      names = "--search",
      paramLabel = "TEXT",
      description = "Only messages whose body contains this. Case counts.")
  private @Nullable String search;

  @Option(
      names = "--state",
      paramLabel = "STATE",
      split = ",",
      description = "Only messages in these states: ${COMPLETION-CANDIDATES}.")
  private @Nullable Set<MessageState> states;

  @Option(names = "--key", description = "Only the one message with this key, which browse shows.")
  private @Nullable String key;

  @Option(
      names = "--subscription",
      description = "The name is a durable subscription's, and not a queue's.")
  private boolean subscription;

  @Option(
      names = "--client-id",
      paramLabel = "ID",
      description = "With --subscription: whose it is, if several clients have one of that name.")
  private @Nullable String clientId;

  long count() {
    return selection.count();
  }

  /** Whether any option leaves some messages out. */
  boolean narrows() {
    return !selection.selector().isBlank()
        || search != null
        || states != null
        || key != null
        || count() < Long.MAX_VALUE;
  }

  /** As in JMS, a blank selector selects all, which is too easy a way to delete all. */
  void checkSelectorNotBlank() {
    if (selection.hasBlankSelector()) {
      throw new IllegalArgumentException("--selector is empty");
    }
  }

  MessageSelection on(String name, OperatorConnection connection) {
    if (clientId != null && !subscription) {
      throw new IllegalArgumentException("--client-id goes with --subscription");
    }
    if (states != null && states.isEmpty()) {
      throw new IllegalArgumentException("--state is empty");
    }
    MessageSelection all =
        subscription
            ? MessageSelection.ofSubscription(name, clientId)
            : MessageSelection.ofQueue(localName(name, connection));
    return all.matching(selection.selector())
        .containing(given("--search", search))
        .in(Objects.requireNonNullElse(states, Set.of()))
        .only(given("--key", key));
  }

  /** An empty variable in a script must not select every message. */
  static String given(String option, @Nullable String value) {
    if (value != null && value.isEmpty()) {
      throw new IllegalArgumentException(option + " is empty");
    }
    return Objects.requireNonNullElse(value, "");
  }

  private static String localName(String name, OperatorConnection connection) {
    Address queue = Addresses.parse(name);
    if (queue.isTopic()) {
      throw new IllegalArgumentException(
          "a topic holds no messages. Name a queue, or use --subscription");
    }
    if (!queue.manager().isEmpty() && !queue.manager().equals(connection.manager())) {
      throw new IllegalArgumentException(queue + " is remote. Connect to its queue manager");
    }
    return queue.name();
  }
}
