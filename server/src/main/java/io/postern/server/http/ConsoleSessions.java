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

  /**
   * It takes two secrets. No script can read the cookie. The key travels in a header, so it goes to
   * no other port of this host, as a cookie does, and no other site can have it sent.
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
    Session session = new Session(secret(), secret(), credentials, nanoTime.getAsLong());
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

  synchronized void close(String key) {
    byKey.remove(key);
  }
}
