package io.postern.transport.message;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The duplicate id that a route of the JMS bridge gives a message. A route repeats only its latest
 * batch, so a queue manager that is short of memory may forget older ids instead of refusing new
 * ones.
 *
 * @param kept how many of a destination's latest ids must be remembered all the same
 * @param id what the message is recognised by
 */
public record BridgeKey(int kept, String id) {
  private static final String PREFIX = "PosternBridge/";
  private static final Pattern FORM = Pattern.compile(PREFIX + "([1-9][0-9]{0,8}) ");
  private static final int MIN_KEPT = 1000;
  private static final int MAX_KEPT = 999_999_999;

  /** The key for a route with this size of batch. */
  public static BridgeKey of(int batchSize, String id) {
    return new BridgeKey((int) Math.max(MIN_KEPT, Math.min(2L * batchSize, MAX_KEPT)), id);
  }

  /** Reads a duplicate id, and returns null if it is an application's. */
  public static @Nullable BridgeKey parse(String value) {
    Matcher start = value.startsWith(PREFIX) ? FORM.matcher(value) : null;
    return start != null && start.lookingAt()
        ? new BridgeKey(Integer.parseInt(start.group(1)), value.substring(start.end()))
        : null;
  }

  /** The value of {@link PropertyNames#DUPLICATE_ID}. */
  public String value() {
    return PREFIX + kept + " " + id;
  }
}
