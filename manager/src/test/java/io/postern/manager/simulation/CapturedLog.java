package io.postern.manager.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.stream.Collectors;

/** What the queue managers log, at the tests' level of warnings and errors. */
final class CapturedLog {
  private CapturedLog() {}

  /** The lines of one class, so that a thread left over from another test adds none. */
  static String of(Class<?> source, Runnable work) {
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    PrintStream usual = System.err;
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      work.run();
    } finally {
      System.setErr(usual);
    }
    return log.toString(UTF_8)
        .lines()
        .filter(line -> line.contains(source.getSimpleName()))
        .collect(Collectors.joining("\n"));
  }
}
