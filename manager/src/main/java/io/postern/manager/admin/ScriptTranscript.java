package io.postern.manager.admin;

import io.postern.manager.mqsc.Statement;
import io.postern.manager.mqsc.SyntaxError;
import io.postern.manager.session.Administration.ScriptResult;
import io.postern.transport.Printable;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a script prints and logs, and its counts. Owned by the core's thread. */
final class ScriptTranscript {
  private static final Logger LOG = LoggerFactory.getLogger(Mqsc.class);

  /** At three bytes a character, this and one more row still fit in a frame. */
  private static final int MAX_LENGTH = 5_000_000;

  private static final int MAX_LINE_LENGTH = 32_768;

  private final ScriptMemory.Allocation memory;
  private final String user;
  private final boolean atStart;
  private final PasswordHasher hasher;
  private final StringBuilder text = new StringBuilder();
  private final Set<String> skipped = new HashSet<>();
  private Runnable afterAnswer = () -> {};
  private int read;
  private int syntaxErrors;
  private int failures;
  private int warnings;

  ScriptTranscript(
      String user, boolean atStart, PasswordHasher hasher, ScriptMemory.Allocation memory) {
    this.hasher = hasher;
    this.memory = memory;
    this.user = user;
    this.atStart = atStart;
  }

  boolean isAtStart() {
    return atStart;
  }

  PasswordHasher hasher() {
    return hasher;
  }

  String user() {
    return user;
  }

  /** The labels of the objects that this script has left out so far. */
  Set<String> skipped() {
    return skipped;
  }

  int length() {
    return text.length();
  }

  /** Counts a command, and says whether there is room left for what it prints. */
  boolean admit(Statement statement) {
    read++;
    if (isFull()) {
      fail(statement.line(), "the output is too long, so the script stops here. Split it up");
      return false;
    }
    return true;
  }

  /** Called before each row of a long display. */
  void checkRoom() {
    if (isFull()) {
      throw new IllegalArgumentException("the output is too long. Display less at a time");
    }
  }

  private boolean isFull() {
    return text.length() > MAX_LENGTH || !memory.allowsOutput(text.length());
  }

  /** Prints one line. Clients choose many of the names in it, so it is made safe for a terminal. */
  void print(String line) {
    text.append(printable(line)).append('\n');
  }

  void printVerbatim(String lines) {
    text.append(lines);
  }

  void audit(String change) {
    LOG.info("{}", printable("By " + user + ": " + change));
  }

  void warn(int line, String cause) {
    warnings++;
    print("line " + line + ": warning: " + cause);
    if (atStart) {
      LOG.warn("Line {} of {}: {}", line, user, printable(cause));
    }
  }

  void fail(int line, String cause) {
    failures++;
    print("line " + line + ": error: " + cause);
  }

  void reject(SyntaxError error) {
    syntaxErrors++;
    print("line " + error.faultLine() + ": syntax error: " + error.cause());
  }

  /** Sets what to do once the result has been passed on. */
  void afterAnswer(Runnable task) {
    afterAnswer = task;
  }

  void answered() {
    afterAnswer.run();
  }

  /** The counts are always the last line, and only that. */
  ScriptResult result() {
    memory.release();
    print(
        "Commands read: %s. Syntax errors: %s. Failed: %s. Warnings: %s."
            .formatted(read, syntaxErrors, failures, warnings));
    return new ScriptResult(text.toString(), syntaxErrors + failures);
  }

  private static String printable(String line) {
    String cut =
        line.length() > MAX_LINE_LENGTH ? line.substring(0, MAX_LINE_LENGTH) + "..." : line;
    return Printable.of(cut);
  }
}
