package io.postern.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;

/**
 * UTF-8 that keeps every Java string as it is. A string may hold half of a surrogate pair, as when
 * it was cut inside an emoji, and the JDK would write that as {@code ?}. Here it takes the three
 * bytes that its number would have in UTF-8, which is the encoding known as WTF-8.
 */
public final class Utf8 {
  private static final char REPLACEMENT = 0xfffd;
  private static final int SURROGATE_BYTES = 3;

  private Utf8() {}

  public static byte[] encode(String text) {
    int lone = nextLoneSurrogate(text, 0);
    if (lone < 0) {
      return text.getBytes(UTF_8);
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream(text.length());
    int from = 0;
    for (; lone >= 0; lone = nextLoneSurrogate(text, from)) {
      out.writeBytes(text.substring(from, lone).getBytes(UTF_8));
      char half = text.charAt(lone);
      out.write(0xed);
      out.write(0x80 | ((half >> 6) & 0x3f));
      out.write(0x80 | (half & 0x3f));
      from = lone + 1;
    }
    out.writeBytes(text.substring(from).getBytes(UTF_8));
    return out.toByteArray();
  }

  /** Bytes that {@link #encode} could not have made become U+FFFD. */
  public static String decode(byte[] bytes, int offset, int length) {
    String usual = new String(bytes, offset, length, UTF_8);
    if (usual.indexOf(REPLACEMENT) < 0) {
      return usual;
    }
    StringBuilder text = new StringBuilder(usual.length());
    int end = offset + length;
    int from = offset;
    for (int i = offset; i <= end - SURROGATE_BYTES; i++) {
      if (bytes[i] == (byte) 0xed
          && (bytes[i + 1] & 0xe0) == 0xa0
          && (bytes[i + 2] & 0xc0) == 0x80) {
        text.append(new String(bytes, from, i - from, UTF_8));
        text.append((char) (0xd000 | ((bytes[i + 1] & 0x3f) << 6) | (bytes[i + 2] & 0x3f)));
        from = i + SURROGATE_BYTES;
      }
    }
    return text.append(new String(bytes, from, end - from, UTF_8)).toString();
  }

  /** Whether standard UTF-8 can hold it. */
  public static boolean isWellFormed(String text) {
    return nextLoneSurrogate(text, 0) < 0;
  }

  private static int nextLoneSurrogate(String text, int from) {
    int i = nextSurrogate(text, from);
    while (i >= 0 && Character.isSupplementaryCodePoint(text.codePointAt(i))) {
      i = nextSurrogate(text, i + 2);
    }
    return i;
  }

  /** The JIT removes this loop for a Latin-1 string, so keep it simple. */
  private static int nextSurrogate(String text, int from) {
    for (int i = from; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        return i;
      }
    }
    return -1;
  }
}
