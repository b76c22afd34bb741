package io.postern.manager.routing;

import static io.postern.transport.message.PropertyNames.DEAD_COPIED_BY;
import static io.postern.transport.message.PropertyNames.DEAD_DESTINATION;
import static io.postern.transport.message.PropertyNames.DEAD_REASON;
import static io.postern.transport.message.PropertyNames.DEAD_TEXT;

import io.postern.transport.Refusal;
import io.postern.transport.message.DeadLetterRule;
import io.postern.transport.message.Envelope;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The properties that dead-lettering adds to a message, and what they count for. */
public final class DeadLetter {
  public static final List<String> PROPERTIES =
      List.of(DEAD_REASON, DEAD_TEXT, DEAD_DESTINATION, DEAD_COPIED_BY);

  /** Any sender can set these properties, so at most this much is exempt from length limits. */
  private static final int MAX_EXCUSED_BYTES = 8 * 1024;

  private DeadLetter() {}

  /**
   * Why a message is set aside.
   *
   * @param code a {@code Reason}'s, or any that a consumer gives
   * @param name what the log calls it
   */
  public record Cause(int code, String name, String text) {
    public Cause {
      text = DeadLetterRule.shortened(text);
    }

    /** The cause that a consumer gives when it rejects a message. */
    public static Cause given(int code, String text) {
      return new Cause(code, Integer.toString(code), text);
    }

    static Cause of(Refusal why) {
      return new Cause(why.reason().code(), why.reason().name(), why.text());
    }
  }

  /** The properties of a message once it is a dead letter. */
  static Map<String, @Nullable Object> properties(Envelope message, String origin, Cause why) {
    Map<String, @Nullable Object> properties = message.properties();
    DeadLetterRule.mark(properties, why.code(), why.text(), origin);
    return properties;
  }

  static boolean is(Envelope message) {
    return message.property(DEAD_REASON) != null;
  }

  /**
   * Whether a message that is being forwarded is too long. Only what its sender wrote counts, or
   * one that just fitted could not travel as a dead letter.
   */
  public static boolean exceeds(Envelope message, int maxLength) {
    int excess = message.length() - maxLength;
    return excess > 0 && (excess > MAX_EXCUSED_BYTES || excess > addedBytes(message));
  }

  private static int addedBytes(Envelope message) {
    Map<String, @Nullable Object> properties = message.properties();
    int withThem = Envelope.encode(message.descriptor(), properties, null).length();
    PROPERTIES.forEach(properties::remove);
    return withThem - Envelope.encode(message.descriptor(), properties, null).length();
  }
}
