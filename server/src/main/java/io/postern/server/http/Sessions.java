package io.postern.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Who is logged in to the console. Any thread may call it. */
final class Sessions {
  static final Duration LIFETIME = Duration.ofHours(12);
  static final int MOST = 256;

  private final Map<String, Session> byKey = new LinkedHashMap<>();
  private final InstantSource clock;

  /**
   * It takes two secrets. No script can read the cookie. The key travels in a header, so it goes to
   * no other port of this host, as a cookie does, and no other site can have it sent.
   */
  record Session(String key, String cookie, Credentials credentials, Instant endsAt) {
    @Override
    public String toString() {
      return credentials.toString();
    }
  }

  Sessions(InstantSource clock) {
    this.clock = clock;
  }

  /** Past the limit, the oldest session ends. */
  synchronized Session open(Credentials credentials) {
    Session session = new Session(secret(), secret(), credentials, clock.instant().plus(LIFETIME));
    byKey.put(session.key(), session);
    if (byKey.size() > MOST) {
      close(byKey.keySet().iterator().next());
    }
    return session;
  }

  private static String secret() {
    return UUID.randomUUID().toString();
  }

  synchronized Optional<Session> find(String key, String cookie) {
    byKey.values().removeIf(session -> !clock.instant().isBefore(session.endsAt()));
    return Optional.ofNullable(byKey.get(key))
        .filter(one -> MessageDigest.isEqual(one.cookie().getBytes(UTF_8), cookie.getBytes(UTF_8)));
  }

  synchronized void close(String key) {
    byKey.remove(key);
  }
}
