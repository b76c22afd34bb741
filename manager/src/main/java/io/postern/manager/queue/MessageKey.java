package io.postern.manager.queue;

import io.postern.transport.Reason;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Names one copy of a message to an operator, and gives its place in the order of delivery. It
 * holds through a restart or a failover. The hash of the id is there because the sequence number
 * and slot of a message that is gone can be used again after a restart.
 */
public record MessageKey(int lane, long sequence, int slot, int idHash) {
  private static final Pattern TEXT =
      Pattern.compile("(\\d)\\.(\\d{1,18})\\.(\\d{1,9})\\.(\\p{XDigit}{8})");

  /** Reads the form that {@link #toString} gives, or refuses the text. */
  public static MessageKey parse(String text) {
    Matcher parts = TEXT.matcher(text.strip());
    if (!parts.matches()) {
      throw Reason.OPTION_NOT_VALID_FOR_TYPE.because(
          "'%.60s' is not the key of a message. A list of the messages shows their keys"
              .formatted(text));
    }
    return new MessageKey(
        Integer.parseInt(parts.group(1)),
        Long.parseLong(parts.group(2)),
        Integer.parseInt(parts.group(3)),
        HexFormat.fromHexDigits(parts.group(4)));
  }

  @Override
  public String toString() {
    return lane
        + "."
        + sequence
        + "."
        + slot
        + "."
        + HexFormat.of().withUpperCase().toHexDigits(idHash);
  }
}
