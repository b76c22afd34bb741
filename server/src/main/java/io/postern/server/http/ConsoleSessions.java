package io.postern.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.LongSupplier;

/** Who is logged in to the console. Any thread may call it. */
final class ConsoleSessions {
  static final Duration LIFETIME = Duration.ofHours(12);
  static final int MAX_SESSIONS = 256;

  private final Map<String, Session> byKey = new LinkedHashMap<>();
  private final LongSupplier nanoTime;

  /** Starts every key, so that one from before a restart is known as such. */
  private final String keyPrefix = secret() + ".";

  /**
   * A session needs two secrets. The cookie is hidden from scripts. The key is sent in a header, so
   * unlike a cookie it never goes to another port of this host, or with a cross-site request.
   */
  record Session(String key, String cookie, Credentials credentials, long openedAtNs) {
    @Override
    public String toString() {
      return credentials.toString();
    }
  }

  ConsoleSessions(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
  }

  /** Past the limit, the oldest session ends. */
  synchronized Session open(Credentials credentials) {
    Session session =
        new Session(keyPrefix + secret(), secret(), credentials, nanoTime.getAsLong());
    byKey.put(session.key(), session);
    if (byKey.size() > MAX_SESSIONS) {
      close(byKey.keySet().iterator().next());
    }
    return session;
  }

  private static String secret() {
    return UUID.randomUUID().toString();
  }

  synchronized Optional<Session> find(String key, String cookie) {
    long nowNs = nanoTime.getAsLong();
    byKey.values().removeIf(session -> nowNs - session.openedAtNs() >= LIFETIME.toNanos());
    return Optional.ofNullable(byKey.get(key))
        .filter(one -> MessageDigest.isEqual(one.cookie().getBytes(UTF_8), cookie.getBytes(UTF_8)));
  }

  /** What to tell the holder of a key that {@link #find} does not know. */
  String whyNotFound(String key) {
    if (key.isEmpty()) {
      return "Log in first.";
    }
    return key.startsWith(keyPrefix)
        ? "Your session has ended. One lasts %s hours at most.".formatted(LIFETIME.toHours())
        : "The queue manager has restarted, which ends every session.";
  }

  synchronized void close(String key) {
    byKey.remove(key);
  }
}
