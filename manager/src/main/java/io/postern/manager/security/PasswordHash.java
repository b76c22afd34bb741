package io.postern.manager.security;

import io.postern.transport.Utf8;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** Slow, salted hashes, as {@code pbkdf2-sha256:ROUNDS:SALT:HASH}. Never call it on the loop. */
public final class PasswordHash {
  private static final int ROUNDS = 600_000;
  private static final int SALT_BYTES = 16;
  private static final int HASH_BITS = 256;
  private static final HexFormat HEX = HexFormat.of();
  private static final Pattern FORM =
      Pattern.compile("pbkdf2-sha256:([1-9]\\d{0,6}):((?:\\p{XDigit}{2})+):(\\p{XDigit}{64})");

  private PasswordHash() {}

  public static String of(String password) {
    return of(password, ROUNDS);
  }

  /** A hash of a chosen cost. Fewer rounds than the default suit only tests. */
  public static String of(String password, int rounds) {
    byte[] salt = new byte[SALT_BYTES];
    new SecureRandom().nextBytes(salt);
    return "pbkdf2-sha256:%s:%s:%s"
        .formatted(rounds, HEX.formatHex(salt), HEX.formatHex(derive(password, salt, rounds)));
  }

  public static boolean isWellFormed(String hash) {
    return FORM.matcher(hash).matches();
  }

  public static boolean matches(String hash, String password) {
    Matcher parts = FORM.matcher(hash);
    return parts.matches()
        && MessageDigest.isEqual(
            HEX.parseHex(parts.group(3)),
            derive(password, HEX.parseHex(parts.group(2)), Integer.parseInt(parts.group(1))));
  }

  private static byte[] derive(String password, byte[] salt, int rounds) {
    // The JDK would hash half of a surrogate pair as "?", and so let that other password in.
    String exact = Utf8.isWellFormed(password) ? password : HEX.formatHex(Utf8.encode(password));
    try {
      return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
          .generateSecret(new PBEKeySpec(exact.toCharArray(), salt, rounds, HASH_BITS))
          .getEncoded();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JDK lacks PBKDF2WithHmacSHA256", e);
    }
  }
}
