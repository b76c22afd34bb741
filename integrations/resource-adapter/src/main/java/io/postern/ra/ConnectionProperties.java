package io.postern.ra;

import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The JavaBean properties that say how to connect, which the adapter, its connection factories and
 * its activations all have. The server sets them on one thread, before any use.
 */
public abstract class ConnectionProperties implements Serializable {
  private static final long serialVersionUID = 1;

  private final TreeMap<String, String> values = new TreeMap<>();

  ConnectionProperties() {}

  /** These properties, with those that are not set taken from others. */
  final ConnectionTarget over(ConnectionTarget defaults) {
    return defaults.with(values);
  }

  /** Servers pass empty text for a property that nobody has set. */
  static @Nullable String given(@Nullable String value) {
    return value == null || value.isBlank() ? null : value.strip();
  }

  private void set(String name, @Nullable String value) {
    if (value == null || value.isEmpty()) {
      values.remove(name);
    } else {
      values.put(name, value);
    }
  }

  public @Nullable String getUrl() {
    return values.get(ConnectionTarget.URL);
  }

  public void setUrl(@Nullable String url) {
    set(ConnectionTarget.URL, given(url));
  }

  public @Nullable String getUserName() {
    return values.get(ConnectionTarget.USER);
  }

  public void setUserName(@Nullable String user) {
    set(ConnectionTarget.USER, given(user));
  }

  /** The same as {@code userName}: WildFly passes a factory definition's user under this name. */
  public @Nullable String getUser() {
    return getUserName();
  }

  public void setUser(@Nullable String user) {
    if (given(user) != null) {
      setUserName(user);
    }
  }

  public @Nullable String getPassword() {
    return values.get(ConnectionTarget.PASSWORD);
  }

  public void setPassword(@Nullable String password) {
    set(ConnectionTarget.PASSWORD, password);
  }

  public @Nullable String getClientId() {
    return values.get(ConnectionTarget.CLIENT_ID);
  }

  public void setClientId(@Nullable String clientId) {
    set(ConnectionTarget.CLIENT_ID, given(clientId));
  }

  final Map<String, String> values() {
    return values;
  }
}
