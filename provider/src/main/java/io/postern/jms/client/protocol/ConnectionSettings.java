package io.postern.jms.client.protocol;

import io.postern.transport.PasswordFile;
import io.postern.transport.net.TlsOptions;
import io.postern.transport.net.Url;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * The options of a connection, checked and with their defaults. Text that is not set is empty.
 *
 * @param reconnectMs how long an outage may last; zero if a lost transport ends the connection, or
 *     {@link #NO_LIMIT}
 * @param reconnectToAny whether a lost transport may be replaced by one to another queue manager
 * @param callTimeoutMs how long a call that has not been sent waits for a transport
 * @param prefetch the most messages that a consumer holds ahead of the application
 */
public record ConnectionSettings(
    Url url,
    String user,
    String password,
    String clientId,
    String channel,
    String application,
    String temporaryModel,
    String allowedClasses,
    int heartbeatMs,
    int connectTimeoutMs,
    int reconnectMs,
    int reconnectMaxDelayMs,
    boolean reconnectToAny,
    int callTimeoutMs,
    int prefetch,
    TlsOptions tlsOptions) {
  public static final int NO_LIMIT = Integer.MAX_VALUE;

  /** The queue manager remembers a session for a day, and no call may wait nearly that long. */
  private static final int LONGEST_MS = 12 * 60 * 60 * 1000;

  /** An unknown outcome costs its caller more than a failure, so a call in flight waits longer. */
  private static final int IN_FLIGHT_FACTOR = 4;

  private static final int MAX_PREFETCH = 1_000_000;
  private static final int MAX_APPLICATION_LENGTH = 28;

  /**
   * Reads a URL.
   *
   * @param overrides options that take the place of the URL's own
   * @throws IllegalArgumentException naming what is wrong
   */
  public static ConnectionSettings of(String address, Map<String, String> overrides) {
    Url url = Url.parse(address);
    Options options = new Options(url, overrides);
    boolean embedded = url.scheme() == Url.Scheme.VM;
    int reconnectMs = options.number("reconnectMs", NO_LIMIT, 0, LONGEST_MS);
    ConnectionSettings settings =
        new ConnectionSettings(
            url,
            options.text("user", ""),
            options.secret("password"),
            options.text("clientId", ""),
            options.text("channel", ""),
            options.text("application", programName()),
            options.text("temporaryModel", ""),
            options.text("allowedClasses", ""),
            options.number("heartbeatMs", 10_000, 100, LONGEST_MS),
            options.number("connectTimeoutMs", 10_000, 1, LONGEST_MS),
            // In-VM, a reconnection would restart the queue manager that has just been closed.
            embedded ? 0 : reconnectMs,
            options.number("reconnectMaxDelayMs", 2_000, 1, LONGEST_MS),
            options.flag("reconnectToAny"),
            options.number("callTimeoutMs", 30_000, 1, LONGEST_MS / IN_FLIGHT_FACTOR),
            options.number("prefetch", 2048, 0, MAX_PREFETCH),
            TlsOptions.of(
                url,
                name ->
                    name.endsWith("StorePassword")
                        ? options.secret(name)
                        : options.text(name, "")));
    options.refuseOthers(embedded ? List.of("data", "mqsc") : List.of());
    return settings;
  }

  /** How long into an outage a send or commit in flight waits to learn its outcome. */
  public int outcomeTimeoutMs() {
    return IN_FLIGHT_FACTOR * callTimeoutMs;
  }

  /** A copy for a short XA recovery connection, with no client id and no reconnection. */
  public ConnectionSettings forRecovery() {
    return new ConnectionSettings(
        url,
        user,
        password,
        "",
        channel,
        application,
        temporaryModel,
        allowedClasses,
        heartbeatMs,
        connectTimeoutMs,
        0,
        reconnectMaxDelayMs,
        false,
        callTimeoutMs,
        prefetch,
        tlsOptions);
  }

  private static String programName() {
    String command = System.getProperty("sun.java.command", "").split(" ", 2)[0];
    String name = command.replaceFirst("\\.(jar|java)$", "").replaceFirst(".*[./\\\\]", "");
    return name.substring(0, Math.min(name.length(), MAX_APPLICATION_LENGTH));
  }

  /** The URL alone, since the options may hold a password. */
  @Override
  public String toString() {
    return url.toString();
  }

  /** Records which options are read, so that the rest can be refused as unknown. */
  private static final class Options {
    private final Url url;
    private final Map<String, String> values;
    private final Set<String> known = new TreeSet<>();

    Options(Url url, Map<String, String> overrides) {
      this.url = url;
      values = new HashMap<>(url.options());
      values.putAll(overrides);
    }

    String text(String name, String fallback) {
      known.add(name);
      return values.getOrDefault(name, fallback);
    }

    /** A secret can be kept in a file, and then no URL or JNDI reference has to hold it. */
    String secret(String name) {
      String file = text(name + "File", "");
      String given = text(name, "");
      if (file.isEmpty() || !given.isEmpty()) {
        return given;
      }
      return PasswordFile.read("The option %sFile of %s".formatted(name, url), Path.of(file));
    }

    boolean flag(String name) {
      String text = text(name, "false");
      if (!text.matches("(?i)true|false")) {
        throw new IllegalArgumentException(
            "The option %s of %s is '%s'. Give true or false".formatted(name, url, text));
      }
      return Boolean.parseBoolean(text);
    }

    int number(String name, int fallback, int min, int max) {
      String text = text(name, "");
      if (!values.containsKey(name)) {
        return fallback;
      }
      int value = text.matches("\\d{1,9}") ? Integer.parseInt(text) : -1;
      if (value < min || value > max) {
        throw new IllegalArgumentException(
            "The option %s of %s is '%s'. Give a whole number from %s to %s"
                .formatted(name, url, text, min, max));
      }
      return value;
    }

    void refuseOthers(List<String> alsoKnown) {
      known.addAll(alsoKnown);
      for (String name : values.keySet()) {
        if (!known.contains(name)) {
          throw new IllegalArgumentException(
              "The option '%s' of %s is unknown. The options are %s"
                  .formatted(name, url, String.join(", ", known)));
        }
      }
    }
  }
}
