package io.postern.manager.security;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * IP addresses, as in {@code 10.1.*}, {@code 10.1.2.1-9} or {@code fd00:1:*}.
 *
 * @param parts four for IPv4, eight for IPv6, and none for any address
 */
record AddressPattern(List<PartRange> parts) {

  private static final Pattern PART = Pattern.compile("(\\p{XDigit}{1,4})(?:-(\\p{XDigit}{1,4}))?");

  record PartRange(int low, int high) {}

  static AddressPattern parse(String text) {
    if (text.isEmpty() || text.equals("*")) {
      return new AddressPattern(List.of());
    }
    boolean six = text.contains(":");
    List<String> words = six ? wordsOfSix(text) : new ArrayList<>(List.of(text.split("\\.", -1)));
    int count = six ? 8 : 4;
    while (words.size() < count && words.contains("*")) {
      words.add(words.indexOf("*"), "*");
    }
    if (words.size() != count) {
      throw malformed(text);
    }
    return new AddressPattern(words.stream().map(word -> range(word, six, text)).toList());
  }

  private static List<String> wordsOfSix(String text) {
    String padded = text.replaceFirst("^::", "0::").replaceFirst("::$", "::0");
    List<String> words = new ArrayList<>(List.of(padded.split(":", -1)));
    int gap = words.indexOf("");
    if (gap >= 0 && padded.contains("::")) {
      words.set(gap, "0");
      while (words.size() < 8) {
        words.add(gap, "0");
      }
    }
    return words;
  }

  private static PartRange range(String word, boolean six, String text) {
    int max = six ? 0xffff : 0xff;
    if (word.equals("*")) {
      return new PartRange(0, max);
    }
    Matcher part = PART.matcher(word);
    if (!part.matches() || !(six || word.matches("[\\d-]+"))) {
      throw malformed(text);
    }
    int low = Integer.parseInt(part.group(1), six ? 16 : 10);
    int high = part.group(2) == null ? low : Integer.parseInt(part.group(2), six ? 16 : 10);
    if (low > high || high > max) {
      throw malformed(text);
    }
    return new PartRange(low, high);
  }

  private static IllegalArgumentException malformed(String text) {
    return new IllegalArgumentException(
        "'%.60s' is not an IP address or a pattern such as '10.1.*'; host names are not looked up"
            .formatted(text));
  }

  /** An address without its zone, as logs and refusals show it. A caller in this JVM has none. */
  static String show(@Nullable InetAddress address) {
    return address == null ? "this JVM" : address.getHostAddress().replaceFirst("%.*", "");
  }

  /** Only the pattern for any address covers a caller in this JVM. */
  boolean matches(@Nullable InetAddress address) {
    if (parts.isEmpty() || address == null) {
      return parts.isEmpty();
    }
    ByteBuffer bytes = ByteBuffer.wrap(address.getAddress());
    boolean six = address instanceof Inet6Address;
    boolean inside = parts.size() == (six ? 8 : 4);
    for (int i = 0; inside && i < parts.size(); i++) {
      int part = six ? bytes.getChar() : Byte.toUnsignedInt(bytes.get());
      inside = parts.get(i).low <= part && part <= parts.get(i).high;
    }
    return inside;
  }

  /** How many addresses it covers. */
  double breadth() {
    return parts.isEmpty()
        ? Double.MAX_VALUE
        : parts.stream().mapToDouble(part -> part.high - part.low + 1).reduce(1, (a, b) -> a * b);
  }
}
