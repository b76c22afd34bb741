package io.postern.server.text;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * The JVM converts arguments, variables and terminal input by the locale, and silently replaces
 * what does not fit. These checks refuse such text instead.
 */
public final class NativeText {
  private static final char REPLACEMENT = 0xFFFD;
  private static final Charset ENCODING =
      Charset.forName(System.getProperty("sun.jnu.encoding", UTF_8.name()));

  private NativeText() {}

  /**
   * Returns text that came from the operating system, unless it lost a character on the way.
   *
   * @param subject names it in the error, which never quotes it, since it may be a password
   */
  public static String decoded(String subject, String text) {
    if (text.indexOf(REPLACEMENT) >= 0) {
      throw unfit(subject);
    }
    return text;
  }

  /** An environment variable, checked in the same way. */
  public static @Nullable String variable(String name) {
    String value = System.getenv(name);
    return value == null ? null : decoded(name, value);
  }

  /** Refuses text that would not reach another program whole, as an argument or a variable. */
  public static void checkEncodable(String subject, String text) {
    // Windows takes them as UTF-16, and JDK 17 encodes them in the default charset.
    Charset used = Runtime.version().feature() == 17 ? Charset.defaultCharset() : ENCODING;
    if (!System.getProperty("os.name").startsWith("Windows")
        && !used.newEncoder().canEncode(text)) {
      throw unfit(subject);
    }
  }

  private static IllegalArgumentException unfit(String subject) {
    return new IllegalArgumentException(
        "%s is not valid %s, the encoding of this locale. Use a locale that fits, such as LC_ALL=C.UTF-8"
            .formatted(subject, ENCODING));
  }

  /** ASCII means that no locale is set, and would print other letters as question marks. */
  public static void printUtf8InsteadOfAscii() {
    if (ENCODING.equals(US_ASCII)) {
      System.setOut(new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8));
      System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
    }
  }
}
