package io.postern.transport;

/** A number of things in words, as in "1 message" and "2 messages". The plural must add an s. */
public final class Plural {
  private Plural() {}

  public static String of(long count, String noun) {
    return count + " " + nounFor(count, noun);
  }

  /** The noun alone, for a caller that formats the number. */
  public static String nounFor(long count, String noun) {
    return count == 1 ? noun : noun + "s";
  }
}
