package io.postern.manager.selector;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Java's numeric literals, except that a whole number too big for an int needs no suffix. */
final class NumberLiteral {
  private static final Pattern EXACT =
      Pattern.compile("(?i)(?:(0|[1-9]\\d*+)|0x(\\p{XDigit}++)|0b([01]++)|0([0-7]++))(l?)");
  private static final Pattern NOT_APPROXIMATE = Pattern.compile("^\\d++$|\\p{Cc}");
  private static final Pattern STRAY_UNDERSCORE = Pattern.compile("(?<![\\d_])_|_(?![\\d_])");
  private static final Pattern STRAY_HEX_UNDERSCORE =
      Pattern.compile("(?<![\\p{XDigit}_])_|_(?![\\p{XDigit}_])");

  /** The radix of each group of {@link #EXACT}. */
  private static final int[] RADIXES = {10, 16, 2, 8};

  private NumberLiteral() {}

  /**
   * Takes the sign with the digits, since the least int and the least long have no positive form.
   *
   * @throws NumberFormatException if the text is no literal, or is out of range
   */
  static Number parse(String text, boolean negative) {
    if (isPlain(text)) {
      return decimal(text, negative, false);
    }
    if ((isHexadecimal(text, 0) ? STRAY_HEX_UNDERSCORE : STRAY_UNDERSCORE).matcher(text).find()) {
      throw new NumberFormatException("an underscore belongs between digits");
    }
    String digits = text.replace("_", "");
    Matcher exact = EXACT.matcher(digits);
    if (!exact.matches()) {
      return approximate(digits, negative);
    }
    boolean isLong = !exact.group(5).isEmpty();
    int group = 1;
    while (exact.group(group) == null) {
      group++;
    }
    if (group == 1) {
      return decimal(exact.group(1), negative, isLong);
    }
    long bits = Long.parseUnsignedLong(exact.group(group), RADIXES[group - 1]);
    long value = negative ? -bits : bits;
    return narrow(value, !isLong && bits >>> Integer.SIZE == 0);
  }

  static boolean isHexadecimal(String text, int start) {
    return text.regionMatches(true, start, "0x", 0, 2);
  }

  /** Nearly every number is like this, and needs no regular expression. */
  private static boolean isPlain(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < '0' || text.charAt(i) > '9') {
        return false;
      }
    }
    return text.length() == 1 || text.charAt(0) != '0';
  }

  private static Number decimal(String digits, boolean negative, boolean isLong) {
    long value = Long.parseLong(negative ? "-" + digits : digits);
    return narrow(value, !isLong && value == (int) value);
  }

  private static Number narrow(long value, boolean toInt) {
    if (toInt) {
      return (int) value;
    }
    return value;
  }

  private static Number approximate(String digits, boolean negative) {
    String text = negative ? "-" + digits : digits;
    Number value;
    if (text.endsWith("f") || text.endsWith("F")) {
      value = Float.valueOf(text);
    } else {
      value = Double.valueOf(text);
    }
    // Digits alone get here as a faulty octal number such as 09. The JDK would also read past
    // the control characters that count as parts of a word.
    if (NOT_APPROXIMATE.matcher(digits).find() || Double.isInfinite(value.doubleValue())) {
      throw new NumberFormatException("out of range");
    }
    return value;
  }
}
