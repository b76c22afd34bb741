package io.postern.server;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options by which a command picks messages. */
final class Selection {
  @Option(
      names = {"-s", "--selector"},
      description = "Only messages that match, as in \"region = 'EU'\".")
  private @Nullable String selector;

  @Option(
      names = {"-n", "--count"},
      paramLabel = "N",
      description = "At most this many. Default: all that are there.")
  private long count = Long.MAX_VALUE;

  String selector() {
    return Objects.requireNonNullElse(selector, "");
  }

  boolean hasBlankSelector() {
    return selector != null && selector.isBlank();
  }

  long count() {
    if (count < 1) {
      throw new IllegalArgumentException("--count must be at least 1");
    }
    return count;
  }
}
