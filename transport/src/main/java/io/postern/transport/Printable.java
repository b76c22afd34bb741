package io.postern.transport;

import java.util.regex.Pattern;

/** Text that a client chose, made fit for one line of a log or a terminal. */
public final class Printable {
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

  private Printable() {}

  public static String of(String text) {
    return UNPRINTABLE.matcher(text).replaceAll("?");
  }
}
