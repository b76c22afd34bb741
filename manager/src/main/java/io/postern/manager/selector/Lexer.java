package io.postern.manager.selector;

/** A cursor over the tokens of a selector. The thread that parses owns it. */
final class Lexer {
  private final String text;
  private int start;
  private int end;
  private Token token = Token.END;
  private String value = "";
  private Relation relation = Relation.EQUAL;

  Lexer(String text) {
    this.text = text;
    advance();
  }

  Token token() {
    return token;
  }

  int offset() {
    return start;
  }

  /** The name of an identifier, the content of a string, or the text of a number. */
  String value() {
    return value;
  }

  /** Which operator a {@link Token#RELATION} is. */
  Relation relation() {
    return relation;
  }

  /** Moves past the token if it is of this kind. */
  boolean accept(Token expected) {
    boolean found = token == expected;
    if (found) {
      advance();
    }
    return found;
  }

  /** Moves past a token that must be of this kind, and returns its value. */
  String expect(Token expected, String description) {
    String found = value;
    if (!accept(expected)) {
      throw expected(description);
    }
    return found;
  }

  SelectorException expected(String description) {
    String found = text.substring(start, Math.min(end, start + 40)).replaceAll("\\p{Cc}", " ");
    return new SelectorException(
        start,
        "expected " + description + ", but found " + (token == Token.END ? "the end" : found));
  }

  void advance() {
    while (end < text.length() && " \t\f\r\n".indexOf(text.charAt(end)) >= 0) {
      end++;
    }
    start = end;
    token = end == text.length() ? Token.END : scan(text.codePointAt(end));
  }

  private Token scan(int first) {
    if (Character.isJavaIdentifierStart(first)) {
      return word();
    }
    if (isDigitAt(end) || (first == '.' && isDigitAt(end + 1))) {
      return number();
    }
    end++;
    return switch (first) {
      case '\'' -> string();
      case '=' -> found(Relation.EQUAL);
      case '>' -> found(skip('=') ? Relation.AT_LEAST : Relation.GREATER);
      case '<' ->
          skip('>') ? found(Relation.UNEQUAL) : found(skip('=') ? Relation.AT_MOST : Relation.LESS);
      case '+' -> Token.PLUS;
      case '-' -> Token.MINUS;
      case '*' -> Token.TIMES;
      case '/' -> Token.DIVIDE;
      case '(' -> Token.OPEN;
      case ')' -> Token.CLOSE;
      case ',' -> Token.COMMA;
      case '!' -> throw new SelectorException(start, "write <> for 'not equal', and NOT to negate");
      case '"' -> throw new SelectorException(start, "a string goes in single quotes");
      default ->
          throw new SelectorException(
              start,
              (first > ' ' && first < 127 ? "'%c'" : "U+%04X").formatted(first)
                  + " is allowed only in a string");
    };
  }

  private Token found(Relation operator) {
    relation = operator;
    return Token.RELATION;
  }

  private Token word() {
    skipIdentifierParts();
    value = text.substring(start, end);
    return Token.ofWord(value);
  }

  /** Takes letters too, so that {@code 1x} is one bad number, and not a number and a name. */
  private Token number() {
    char exponent = NumberLiteral.isHexadecimal(text, start) ? 'p' : 'e';
    do {
      skipIdentifierParts();
    } while (skip('.')
        || (Character.toLowerCase(text.charAt(end - 1)) == exponent && (skip('+') || skip('-'))));
    value = text.substring(start, end);
    return Token.NUMBER;
  }

  private Token string() {
    do {
      end = text.indexOf('\'', end) + 1;
      if (end == 0) {
        throw new SelectorException(start, "this string has no closing quote");
      }
    } while (skip('\''));
    value = text.substring(start + 1, end - 1).replace("''", "'");
    return Token.STRING;
  }

  private void skipIdentifierParts() {
    while (end < text.length() && Character.isJavaIdentifierPart(text.codePointAt(end))) {
      end += Character.charCount(text.codePointAt(end));
    }
  }

  private boolean skip(char expected) {
    boolean found = end < text.length() && text.charAt(end) == expected;
    if (found) {
      end++;
    }
    return found;
  }

  private boolean isDigitAt(int index) {
    return index < text.length() && text.charAt(index) >= '0' && text.charAt(index) <= '9';
  }
}
