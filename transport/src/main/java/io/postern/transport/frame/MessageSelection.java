package io.postern.transport.frame;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Some of the messages on a queue or a durable subscription. A message must meet every condition,
 * and an empty text is no condition.
 *
 * @param name of a local queue, an alias of one, or a durable subscription
 * @param clientId tells durable subscriptions of one name apart; null for any
 * @param search text that the body contains, as UTF-8
 * @param key the {@link ListedMessage#key} of one message
 * @param upTo an {@link ActionResult#upTo}, which leaves out what has arrived since that result
 */
public record MessageSelection(
    String name,
    boolean subscription,
    @Nullable String clientId,
    String selector,
    String search,
    Set<MessageState> states,
    String key,
    String upTo) {
  private static final Set<MessageState> ANY_STATE = Set.of(MessageState.values());

  /** No states means any state. */
  public MessageSelection {
    states = states.isEmpty() ? ANY_STATE : Set.copyOf(states);
  }

  public static MessageSelection ofQueue(String name) {
    return new MessageSelection(name, false, null, "", "", ANY_STATE, "", "");
  }

  public static MessageSelection ofSubscription(String name, @Nullable String clientId) {
    return new MessageSelection(name, true, clientId, "", "", ANY_STATE, "", "");
  }

  public MessageSelection matching(String newSelector) {
    return new MessageSelection(
        name, subscription, clientId, newSelector, search, states, key, upTo);
  }

  public MessageSelection containing(String text) {
    return new MessageSelection(name, subscription, clientId, selector, text, states, key, upTo);
  }

  public MessageSelection in(Set<MessageState> newStates) {
    return new MessageSelection(
        name, subscription, clientId, selector, search, newStates, key, upTo);
  }

  public MessageSelection only(String newKey) {
    return new MessageSelection(
        name, subscription, clientId, selector, search, states, newKey, upTo);
  }

  public MessageSelection upTo(String newUpTo) {
    return new MessageSelection(
        name, subscription, clientId, selector, search, states, key, newUpTo);
  }

  public boolean isInAnyState() {
    return states.equals(ANY_STATE);
  }

  /** What holds the messages, as in "queue ORDERS". */
  public String place() {
    return (subscription ? "subscription " : "queue ") + name;
  }
}
