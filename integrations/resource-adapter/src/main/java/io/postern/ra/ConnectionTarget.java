package io.postern.ra;

import io.postern.jms.client.protocol.ConnectionSettings;
import jakarta.resource.spi.InvalidPropertyException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where to connect and as whom: a URL, and options that take the place of its own. */
record ConnectionTarget(Map<String, String> values) {
  static final String URL = "url";
  static final String USER = "user";
  static final String PASSWORD = "password";
  static final String CLIENT_ID = "clientId";

  private static final String URL_PROPERTY = "postern.url";

  /** The defaults, from the system property. */
  static ConnectionTarget ofSystem() {
    String url = System.getProperty(URL_PROPERTY);
    return new ConnectionTarget(url == null ? Map.of() : Map.of(URL, url));
  }

  ConnectionTarget with(Map<String, String> overrides) {
    Map<String, String> all = new HashMap<>(values);
    if (overrides.containsKey(USER)) {
      all.remove(PASSWORD); // The password belongs to the replaced user.
    }
    all.putAll(overrides);
    return new ConnectionTarget(Map.copyOf(all));
  }

  ConnectionTarget as(String user, @Nullable String password) {
    return with(Map.of(USER, user, PASSWORD, password == null ? "" : password));
  }

  /** Only one connection can hold a client id, so those that do not need it leave it alone. */
  ConnectionTarget withoutClientId() {
    return with(Map.of(CLIENT_ID, ""));
  }

  ConnectionSettings settings() throws InvalidPropertyException {
    Map<String, String> options = new HashMap<>(values);
    String url = options.remove(URL);
    if (url == null) {
      throw new InvalidPropertyException(
          "Postern has no URL. Set the property url, or the system property " + URL_PROPERTY);
    }
    try {
      return ConnectionSettings.of(url, options);
    } catch (IllegalArgumentException e) {
      throw new InvalidPropertyException(e.getMessage(), e);
    }
  }

  /** Shows no value, since the URL too may hold a password. */
  @Override
  public String toString() {
    return "Target" + values.keySet();
  }
}
