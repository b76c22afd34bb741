package io.postern.manager.operator;

import io.postern.transport.Reason;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps an operation to what an earlier list or count saw.
 *
 * @param run tells this run of the queue manager from others, which use the same sequence numbers
 * @param lastSequence of the latest message that had arrived
 * @param counted the most messages that an action may take
 */
record Mark(int run, long lastSequence, long counted) {
  static final long NOT_COUNTED = Long.MAX_VALUE;

  private static final Pattern TEXT =
      Pattern.compile("(\\p{XDigit}{8})\\.(\\d{1,18})(?:\\.(\\d{1,18}))?");

  /** Reads the form that {@link #toString} gives, or refuses it if it is not from this run. */
  static Mark parse(String text, int run) {
    Matcher parts = TEXT.matcher(text.strip());
    if (!parts.matches()) {
      throw Reason.OPTION_NOT_VALID_FOR_TYPE.because(
          "'%.60s' is not the mark that a count gives".formatted(text));
    }
    if (HexFormat.fromHexDigits(parts.group(1)) != run) {
      throw Reason.OPTION_NOT_VALID_FOR_TYPE.because(
          "That mark is from before a restart or a failover, or from another queue manager. Count again");
    }
    String counted = parts.group(3);
    return new Mark(
        run,
        Long.parseLong(parts.group(2)),
        counted == null ? NOT_COUNTED : Long.parseLong(counted));
  }

  Mark withCount(long messages) {
    return new Mark(run, lastSequence, messages);
  }

  @Override
  public String toString() {
    String arrivals = HexFormat.of().withUpperCase().toHexDigits(run) + "." + lastSequence;
    return counted == NOT_COUNTED ? arrivals : arrivals + "." + counted;
  }
}
