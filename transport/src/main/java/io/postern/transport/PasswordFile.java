package io.postern.transport;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A password in a file of its own, as an editor saves it or a container mounts it. */
public final class PasswordFile {
  private static final int MAX_BYTES = 64 * 1024;

  private PasswordFile() {}

  /**
   * The file's text, without a byte order mark or final line ends.
   *
   * @param option what named the file, for the error
   * @throws IllegalArgumentException naming the cause, and quoting nothing from the file
   */
  public static String read(String option, Path file) {
    String fault = option + " names a file that cannot be read: ";
    try {
      if (Files.size(file) > MAX_BYTES) {
        throw new IllegalArgumentException(fault + file + " is too long to hold a password");
      }
      return Files.readString(file).replaceFirst("^\\uFEFF", "").replaceFirst("\\R+\\z", "");
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException(fault + file + " is not UTF-8. Save it as UTF-8", e);
    } catch (IOException e) {
      throw new IllegalArgumentException(fault + e, e);
    }
  }
}
