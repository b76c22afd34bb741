package io.postern.jms.client;

import io.postern.transport.link.Protection;
import io.postern.transport.link.Url;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * The options of a connection, checked and with their defaults. Text that is not set is empty.
 *
 * @param reconnectMs how long an outage may last; zero if a lost link ends the connection
 * @param prefetch the most messages that a consumer holds ahead of the application
 */
public record Settings(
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
    int prefetch,
    Protection protection) {
  /** The queue manager remembers a session for a day, and an outage must end well within that. */
  private static final int LONGEST_MS = 12 * 60 * 60 * 1000;

  private static final int MAX_PREFETCH = 1_000_000;
  private static final int MAX_APPLICATION_LENGTH = 28;

  /**
   * Reads a URL.
   *
   * @param overrides options that take the place of the URL's own
   * @throws IllegalArgumentException naming what is wrong
   */
  public static Settings of(String address, Map<String, String> overrides) {
    Url url = Url.parse(address);
    Options options = new Options(url, overrides);
    boolean embedded = url.scheme() == Url.Scheme.VM;
    int reconnectMs = options.number("reconnectMs", 120_000, 0, LONGEST_MS);
    Settings settings =
        new Settings(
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
            // An in-VM link ends only when its queue manager is closed, which must not restart it.
            embedded ? 0 : reconnectMs,
            options.number("reconnectMaxDelayMs", 2_000, 1, LONGEST_MS),
            options.number("prefetch", 2048, 0, MAX_PREFETCH),
            Protection.of(
                url,
                name ->
                    name.endsWith("StorePassword")
                        ? options.secret(name)
                        : options.text(name, "")));
    options.refuseOthers(embedded ? List.of("data", "mqsc") : List.of());
    return settings;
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

  /** Notes which options are asked for, to tell the unknown ones. */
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
      try {
        return Files.readString(Path.of(file))
            .replaceFirst("^\\uFEFF", "")
            .replaceFirst("\\R+\\z", "");
      } catch (IOException e) {
        throw new IllegalArgumentException(
            "The option %sFile of %s names a file that cannot be read: %s".formatted(name, url, e),
            e);
      }
    }

    int number(String name, int fallback, int min, int max) {
      String text = text(name, Integer.toString(fallback));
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
