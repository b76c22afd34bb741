package io.postern.manager.mqsc;

import java.util.Collections;
import java.util.Iterator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Splits a script into commands: it drops comments, and joins continued lines. The thread that
 * reads owns it.
 */
public final class Script {
  /** The most characters in a command, once its lines are joined. */
  public static final int MAX_COMMAND_LENGTH = 65_536;

  private static final String BYTE_ORDER_MARK = "\uFEFF";
  private static final Pattern END = Pattern.compile("(?i)\\s*+(END|EXIT|QUIT)[\\s;]*+");

  private Iterator<String> lines;
  private int number;

  public Script(String text) {
    this(text.lines().iterator());
  }

  /** Takes no line before it needs it, so the lines may be typed as it reads. */
  public Script(Iterator<String> lines) {
    this.lines = lines;
  }

  /**
   * Reads the next command, or gives null at the end and at END, EXIT or QUIT. It never throws: a
   * malformed command becomes a {@link SyntaxError}, and reading carries on with the next.
   */
  public @Nullable Statement next() {
    CommandText command = new CommandText();
    boolean keepIndent = false;
    while (lines.hasNext()) {
      number++;
      String line = clean(lines.next());
      // No command starts with an asterisk, but the rest of a name or a string may.
      if (line.isEmpty() || (command.isEmpty() ? line.stripLeading() : line).startsWith("*")) {
        continue;
      }
      String part = keepIndent ? line : line.stripLeading();
      keepIndent = part.endsWith("-");
      if (keepIndent || part.endsWith("+")) {
        command.append(part.substring(0, part.length() - 1), number);
        continue;
      }
      command.append(part, number);
      if (END.matcher(command.text()).matches() && !command.isTooLong()) {
        lines = Collections.emptyIterator();
        return null;
      }
      if (command.isTooLong() || !command.text().chars().allMatch(c -> c == ';' || c == ' ')) {
        return new CommandParser(command).statement();
      }
      command = new CommandText();
    }
    // The file may have been cut short, and half a definition must not replace a whole one.
    return command.isEmpty()
        ? null
        : command.errorAt(
            command.text().length(),
            "the script ends in the middle of a command; remove the final + or -");
  }

  /** A byte order mark can start any line of files that were joined into one. */
  private static String clean(String line) {
    return (line.startsWith(BYTE_ORDER_MARK) ? line.substring(1) : line).stripTrailing();
  }
}
