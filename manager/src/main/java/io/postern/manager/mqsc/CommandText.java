package io.postern.manager.mqsc;

import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** The joined lines of one command, and where each came from. The thread that parses owns it. */
final class CommandText {
  private final StringBuilder text = new StringBuilder();
  private final NavigableMap<Integer, Integer> lineByOffset = new TreeMap<>();
  private int firstLine;

  /** Keeps one character more than a command may have, which is enough to refuse it. */
  void append(String part, int line) {
    if (isEmpty()) {
      firstLine = line;
    }
    if (!isTooLong()) {
      lineByOffset.put(text.length(), line);
      text.append(part, 0, Math.min(part.length(), Script.MAX_COMMAND_LENGTH + 1 - text.length()));
    }
  }

  boolean isEmpty() {
    return lineByOffset.isEmpty();
  }

  boolean isTooLong() {
    return text.length() > Script.MAX_COMMAND_LENGTH;
  }

  CharSequence text() {
    return text;
  }

  int firstLine() {
    return firstLine;
  }

  SyntaxError errorAt(int offset, String cause) {
    int line = Objects.requireNonNull(lineByOffset.floorEntry(offset)).getValue();
    return new SyntaxError(firstLine, line, cause);
  }
}
