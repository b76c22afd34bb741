package io.postern.transport.message;

import java.util.HexFormat;
import java.util.Locale;

/**
 * Binary correlation ids, which are {@code ID:} and pairs of hexadecimal digits. As in IBM MQ,
 * neither the case of the digits nor padding with zero bytes makes another id.
 */
public final class HexIds {
  private static final String PREFIX = "ID:";

  private HexIds() {}

  /** A binary id in lower case and without padding. Any other text is returned as it is. */
  public static String canonical(String id) {
    if (!id.startsWith(PREFIX) || (id.length() - PREFIX.length()) % 2 != 0) {
      return id;
    }
    for (int i = PREFIX.length(); i < id.length(); i++) {
      if (!HexFormat.isHexDigit(id.charAt(i))) {
        return id;
      }
    }
    int end = id.length();
    while (id.startsWith("00", end - 2)) {
      end -= 2;
    }
    return PREFIX + id.substring(PREFIX.length(), end).toLowerCase(Locale.ROOT);
  }

  /** False if an id in UTF-8 is sure to be {@link #canonical}, so that it need not be decoded. */
  static boolean mayVary(byte[] bytes, int from, int length) {
    if (length <= PREFIX.length() || bytes[from + PREFIX.length() - 1] != ':') {
      return false;
    }
    for (int i = from + PREFIX.length(); i < from + length; i++) {
      if (bytes[i] >= 'A' && bytes[i] <= 'F') {
        return true;
      }
    }
    return bytes[from + length - 1] == '0' && bytes[from + length - 2] == '0';
  }
}
