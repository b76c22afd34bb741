package io.postern.transport.message;

import java.nio.charset.Charset;
import java.util.Locale;
import java.util.regex.Pattern;

/** IBM's numbers for character sets, which a sender may give as JMS_IBM_Character_Set. */
public final class Ccsids {
  private static final Pattern NUMBER = Pattern.compile("\\d{1,5}");

  private Ccsids() {}

  /** Java's name for a CCSID. Any other value, or one that this JVM lacks, is returned as it is. */
  public static Object toCharsetName(Object value) {
    if (!NUMBER.matcher(value.toString()).matches()) {
      return value;
    }
    int ccsid = Integer.parseInt(value.toString());
    String name =
        switch (ccsid) {
          case 1208 -> "UTF-8";
          case 1200, 1201, 13_488, 17_584 -> "UTF-16BE";
          case 1202 -> "UTF-16LE";
          case 1232 -> "UTF-32BE";
          case 1234 -> "UTF-32LE";
          default -> String.format(Locale.ROOT, "cp%03d", ccsid);
        };
    return Charset.isSupported(name) ? Charset.forName(name).name() : value;
  }
}
