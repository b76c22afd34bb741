package io.postern.manager.mqsc;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Reads the words, strings and lists of one command. The thread that parses owns it. */
final class CommandLexer {
  /** Real commands reach two levels, in {@code CONNAME(HOST(1414))}. */
  private static final int MAX_NESTING = 8;

  private static final int END = -1;

  /** A syntax error on its way out of the parser. */
  static final class SyntaxException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final int offset;

    SyntaxException(int offset, String problem) {
      super(problem, null, false, false);
      this.offset = offset;
    }
  }

  private final String text;
  private int at;

  CommandLexer(String text) {
    this.text = text;
  }

  /** Moves to the next word, string or parenthesis, and returns its offset. */
  int skipSeparators() {
    while (peek() == ',' || isBlank(peek())) {
      at++;
    }
    return at;
  }

  /** Whether the command is over, at the end of its text or at a semicolon. */
  boolean atEnd() {
    skipSeparators();
    boolean ended = peek() == END;
    while (peek() == ';') {
      ended = true;
      at++;
      skipSeparators();
    }
    if (ended && peek() != END) {
      throw new SyntaxException(at, "text follows the semicolon; start each command on a new line");
    }
    return ended;
  }

  /** Reads a word that must be next, in upper case. */
  String keyword(String description) {
    skipSeparators();
    if (!isLetter(peek())) {
      throw unexpected(description);
    }
    return word();
  }

  /** Reads the values in parentheses after a keyword. There are none if no parenthesis follows. */
  List<String> values(String keyword) {
    return values(keyword, 1);
  }

  private List<String> values(String keyword, int depth) {
    while (isBlank(peek())) {
      at++;
    }
    if (peek() != '(') {
      return List.of();
    }
    int open = at++;
    if (depth > MAX_NESTING) {
      throw new SyntaxException(
          open, "parentheses nest more than " + MAX_NESTING + " deep in " + keyword);
    }
    List<String> values = new ArrayList<>();
    for (skipSeparators(); peek() != ')'; skipSeparators()) {
      if (peek() == END || peek() == ';') {
        throw new SyntaxException(open, "the parenthesis after " + keyword + " is never closed");
      }
      values.add(peek() == '\'' ? string(keyword) : unquoted(keyword, depth));
    }
    at++;
    return values.isEmpty() ? List.of("") : values;
  }

  private String unquoted(String keyword, int depth) {
    if (!isWordPart(peek()) && peek() != '(') {
      throw unexpected("a value for " + keyword);
    }
    String word = word();
    if (peek() == '\'') {
      throw new SyntaxException(at, "a quote is in the middle of a value of " + keyword);
    }
    List<String> inner = values(keyword, depth + 1);
    return inner.isEmpty() ? word : word + "(" + String.join(",", inner) + ")";
  }

  private String string(String keyword) {
    int open = at;
    do {
      at = text.indexOf('\'', at + 1) + 1;
      if (at == 0) {
        throw new SyntaxException(open, "the string in " + keyword + " has no closing quote");
      }
    } while (peek() == '\'');
    if (isWordPart(peek())) {
      throw new SyntaxException(
          at, "text follows the string in " + keyword + "; write a quote inside a string as two");
    }
    return text.substring(open + 1, at - 1).replace("''", "'");
  }

  private String word() {
    int start = at;
    while (isWordPart(peek())) {
      at++;
    }
    return text.substring(start, at).toUpperCase(Locale.ROOT);
  }

  private SyntaxException unexpected(String description) {
    int c = peek();
    String found =
        switch (c) {
          case END, ';' -> "the end of the command";
          case '*' -> "*; a comment is a whole line, with * in its first column";
          case '#' -> "#; a comment starts with *, and # in a value needs quotes";
          case '+' -> "+; it continues a command only as the last character of a line";
          case '"', '‘', '’', '“', '”' -> "the wrong kind of quote; use '";
          case 0xFFFD -> "bytes that are not UTF-8; save the script as UTF-8";
          case '(', ')', '\'' -> Character.toString(c);
          default ->
              isWordPart(c)
                  ? Character.toString(c)
                  : (c > ' ' && c < 127 ? "%c" : "U+%04X").formatted(c)
                      + ", which is allowed only in quotes";
        };
    return new SyntaxException(at, "expected " + description + ", but found " + found);
  }

  private int peek() {
    return at < text.length() ? text.codePointAt(at) : END;
  }

  private static boolean isBlank(int c) {
    return c == ' ' || c == '\t';
  }

  private static boolean isLetter(int c) {
    return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
  }

  /** The plus is for inserts such as {@code +QMNAME+}, which real scripts leave unquoted. */
  private static boolean isWordPart(int c) {
    return isLetter(c) || (c >= '0' && c <= '9') || "./_%*-:@+".indexOf(c) >= 0;
  }
}
