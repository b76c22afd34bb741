package io.postern.server.http;

import static java.net.HttpURLConnection.HTTP_UNAUTHORIZED;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.postern.manager.security.Identity;
import java.util.Base64;
import java.util.Locale;

/** A user and password that have not been checked yet. */
record Credentials(String user, String password) {
  /** Takes the token by itself, or the whole file in which it follows the address. */
  static Credentials ofToken(String pasted) {
    String text = pasted.strip().replace('\n', ' ');
    return new Credentials(Identity.TOKEN_USER, text.substring(text.lastIndexOf(' ') + 1));
  }

  /** Reads an Authorization header: Bearer has the token, and Basic a user and a password. */
  static Credentials ofHeader(String header) {
    String[] parts = header.strip().split(" +", 2);
    String scheme = parts.length == 2 ? parts[0].toLowerCase(Locale.ROOT) : "";
    if (scheme.equals("bearer")) {
      return ofToken(parts[1]);
    }
    String[] pair =
        scheme.equals("basic")
            ? new String(Base64.getDecoder().decode(parts[1]), UTF_8).split(":", 2)
            : new String[0];
    if (pair.length != 2) {
      throw new HttpError(HTTP_UNAUTHORIZED, "Authorization must be Basic or Bearer.");
    }
    return new Credentials(pair[0], pair[1]);
  }

  @Override
  public String toString() {
    return user;
  }
}
