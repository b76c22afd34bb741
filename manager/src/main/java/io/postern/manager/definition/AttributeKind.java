package io.postern.manager.definition;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;

/** The values that an attribute takes, and their normal form. */
public sealed interface AttributeKind {

  /**
   * Returns the value as it is stored and displayed.
   *
   * @throws IllegalArgumentException with the cause, if it is not a value of this kind
   */
  String normalise(String value);

  /** Refuses what would break a line of a log, a display or a script. */
  static void refuseControlCharacters(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isISOControl(text.charAt(i))) {
        throw new IllegalArgumentException(
            String.format(
                Locale.ROOT, "the control character U+%04X is not allowed", (int) text.charAt(i)));
      }
    }
  }

  private static String keyword(String value) {
    refuseControlCharacters(value);
    return value.strip().toUpperCase(Locale.ROOT);
  }

  /** One line of text, which {@code syntax} checks unless it is blank. */
  record Text(int maxLength, Consumer<String> syntax) implements AttributeKind {
    @Override
    public String normalise(String value) {
      String text = value.stripTrailing();
      if (text.length() > maxLength) {
        throw new IllegalArgumentException(
            "it takes at most %s characters, not %s".formatted(maxLength, text.length()));
      }
      refuseControlCharacters(text.replace('\t', ' '));
      if (!text.isEmpty()) {
        syntax.accept(text);
      }
      return text;
    }
  }

  /** Text that is never displayed, and in which trailing blanks count. */
  record Secret(int maxLength) implements AttributeKind {
    @Override
    public String normalise(String value) {
      if (value.length() > maxLength || value.chars().anyMatch(Character::isISOControl)) {
        throw new IllegalArgumentException(
            "it takes at most " + maxLength + " characters, and no control characters");
      }
      return value.isBlank() ? "" : value;
    }
  }

  /** The name of another object, which need not exist yet, or blank. */
  record Name(ObjectType type) implements AttributeKind {
    @Override
    public String normalise(String value) {
      return value.isBlank() ? "" : type.checkName(value.stripTrailing());
    }
  }

  /** A whole number within bounds, or the word {@link #AUTO} if {@code allowsAuto}. */
  record Range(int min, int max, boolean allowsAuto) implements AttributeKind {
    public static final String AUTO = "AUTO";

    @Override
    public String normalise(String value) {
      String word = keyword(value);
      if (allowsAuto && word.equals(AUTO)) {
        return word;
      }
      long number = word.matches("[0-9]{1,18}") ? Long.parseLong(word) : -1;
      if (number < min || number > max) {
        throw new IllegalArgumentException(
            "it takes %sa whole number from %s to %s, not '%.40s'"
                .formatted(allowsAuto ? "AUTO or " : "", min, max, value));
      }
      return Long.toString(number);
    }
  }

  /** One of a few keywords, each of which may have synonyms. */
  record Choice(List<String> choices, Map<String, String> synonyms) implements AttributeKind {
    @Override
    public String normalise(String value) {
      String word = keyword(value);
      String choice = synonyms.getOrDefault(word, word);
      if (!choices.contains(choice)) {
        throw new IllegalArgumentException(
            "it takes one of %s, not '%.40s'".formatted(String.join(", ", choices), value));
      }
      return choice;
    }
  }

  /** A keyword with a NO form, such as SHARE and NOSHARE, kept as YES or NO. */
  record Flag() implements AttributeKind {
    private static final Choice VALUES = new Choice(List.of("YES", "NO"), Map.of());

    @Override
    public String normalise(String value) {
      return VALUES.normalise(value);
    }
  }
}
