package io.postern.manager.selector;

import java.util.EnumSet;

/** The kinds of token in a selector. */
enum Token {
  NULL,
  TRUE,
  FALSE,
  NOT,
  AND,
  OR,
  BETWEEN,
  LIKE,
  IN,
  IS,
  ESCAPE,
  IDENTIFIER,
  STRING,
  NUMBER,
  /** Any of the six comparison operators. */
  RELATION,
  PLUS,
  MINUS,
  TIMES,
  DIVIDE,
  OPEN,
  CLOSE,
  COMMA,
  END;

  private static final Token[] KEYWORDS = EnumSet.range(NULL, ESCAPE).toArray(Token[]::new);

  /** The keyword that a word spells in any letter case, or else {@link #IDENTIFIER}. */
  static Token ofWord(String word) {
    for (Token keyword : KEYWORDS) {
      // Unicode folds a few other letters to I, K and S, and words with those are identifiers.
      if (keyword.name().equalsIgnoreCase(word) && word.chars().allMatch(c -> c < 128)) {
        return keyword;
      }
    }
    return IDENTIFIER;
  }
}
