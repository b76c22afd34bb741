package io.postern.manager.admin;

import io.postern.manager.security.PasswordHash;
import java.util.List;

/** The slow work that a user's PASSWORD takes. Never call it on the loop. */
public interface PasswordHasher {
  /** Does the work each time that it is asked. */
  PasswordHasher ON_DEMAND =
      new PasswordHasher() {
        @Override
        public boolean matches(String hash, String password) {
          return PasswordHash.matches(hash, password);
        }

        @Override
        public String newHash(String user, String password) {
          return PasswordHash.of(password);
        }
      };

  boolean matches(String hash, String password);

  String newHash(String user, String password);

  /** An unchanged password keeps its hash, so that applying a script again changes nothing. */
  default String hash(String user, String password, List<String> known) {
    if (password.isEmpty()) {
      return "";
    }
    return known.stream()
        .filter(hash -> matches(hash, password))
        .findFirst()
        .orElseGet(() -> newHash(user, password));
  }
}
