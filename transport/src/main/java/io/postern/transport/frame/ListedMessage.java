package io.postern.transport.frame;

import io.postern.transport.message.Envelope;

/**
 * A message as an operator sees it on its queue.
 *
 * @param key names this one copy, and its place in the order of delivery. A message gets another
 *     key when it moves, and when its delivery time comes.
 * @param deliveryCount the number of its current or next delivery
 * @param bodyBytes the length of the whole body
 * @param whole false if {@code message} has only the start of the body. It then lacks the
 *     properties too if those alone would fill a page.
 */
public record ListedMessage(
    String key,
    MessageState state,
    int deliveryCount,
    int bodyBytes,
    boolean whole,
    Envelope message) {
  /** When a scheduled message may be delivered; zero in any other state. */
  public long dueMs() {
    return state == MessageState.SCHEDULED ? message.deliveryTime() : 0;
  }

  /** The same entry, with all of its message. */
  public ListedMessage with(Envelope wholeMessage) {
    return new ListedMessage(key, state, deliveryCount, bodyBytes, true, wholeMessage);
  }
}
