package io.postern.transport.message;

import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Where an unusable message goes, and what it is marked with. The queue manager follows this rule
 * for what it holds, and the trigger monitor and the program bridge for what they have taken.
 */
public final class DeadLetterRule {
  private static final int MAX_TEXT_LENGTH = 1000;

  private DeadLetterRule() {}

  /** Adds why a message was set aside, and where it was or was bound for. */
  public static void mark(
      Map<String, @Nullable Object> properties, int reason, String text, String origin) {
    properties.put(PropertyNames.DEAD_REASON, reason);
    properties.put(PropertyNames.DEAD_TEXT, shortened(text));
    properties.put(PropertyNames.DEAD_DESTINATION, origin);
  }

  /** As much of a reason as a dead letter carries. */
  public static String shortened(String text) {
    return text.substring(0, Math.min(text.length(), MAX_TEXT_LENGTH));
  }

  /** Tries the dead-letter queue with a reason's text, and says whether it took the message. */
  public interface DeadLetterQueue<E extends Exception> {
    boolean offer(String text) throws E;
  }

  /**
   * Offers a message to its queue's BOQNAME, if that is set, and then to the dead-letter queue.
   *
   * @param toBackoutQueue is given that queue's name, and returns its refusal, or null
   */
  public static <E extends Exception> boolean setAside(
      String backoutQueue,
      String text,
      Function<String, @Nullable String> toBackoutQueue,
      DeadLetterQueue<E> deadLetters)
      throws E {
    if (backoutQueue.isEmpty()) {
      return deadLetters.offer(shortened(text));
    }
    String refusal = toBackoutQueue.apply(backoutQueue);
    return refusal == null
        || deadLetters.offer(shortened(text + ", and BOQNAME refused it: " + refusal));
  }
}
