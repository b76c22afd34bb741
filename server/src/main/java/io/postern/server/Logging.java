package io.postern.server;

import java.util.Map;

/**
 * How the executable logs, unless its JVM is told otherwise. It is set here, not in a resource, so
 * that a program with the jar on its class path keeps its own settings.
 */
final class Logging {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "showDateTime", "true",
          "dateTimeFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
          "showThreadName", "false",
          "showShortLogName", "true",
          "log.net.openhft", "warn");

  private Logging() {}

  static void configure() {
    DEFAULTS.forEach(
        (key, value) -> System.getProperties().putIfAbsent("org.slf4j.simpleLogger." + key, value));
  }
}
