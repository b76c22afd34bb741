package io.postern.manager.definition;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** The values that an attribute takes: their normal form as text, and their Java type. */
public sealed interface AttributeKind<T> {

  /**
   * Returns the value as it is stored and displayed.
   *
   * @throws IllegalArgumentException with the cause, if it is not a value of this kind
   */
  String normalise(String value);

  /**
   * The meaning of a text in normal form. It does not validate, so what was stored always loads.
   */
  T read(String normal);

  /** The items of a list with commas between them. */
  static List<String> items(String list) {
    return Stream.of(list.split(",", -1))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }

  /** The JMS form of a correlation id of 24 bytes in hexadecimal, or empty for a blank or zero. */
  static String correlationId(String hex) {
    if (!hex.matches("(\\p{XDigit}{2})*")) {
      throw new IllegalArgumentException("it takes pairs of hexadecimal digits");
    }
    return hex.matches("0*")
        ? ""
        : "ID:" + (hex + "0".repeat(48 - hex.length())).toLowerCase(Locale.ROOT);
  }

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

  static Text text(int maxLength) {
    return new Text(maxLength, anyText -> {});
  }

  static Name queue() {
    return new Name(ObjectType.QLOCAL);
  }

  static Range range(int min, int max) {
    return new Range(min, max);
  }

  static Range atLeast(int min) {
    return range(min, 999_999_999);
  }

  static Choice<Boolean> yesOrNo() {
    return Choice.either("YES", "NO");
  }

  static Choice<Boolean> flag() {
    return new Choice<>(yesOrNo().choices(), yesOrNo().meanings(), Map.of(), true);
  }

  static Choice<Boolean> enabled() {
    return Choice.either("ENABLED", "DISABLED");
  }

  /** A kind whose value is its text. */
  sealed interface Verbatim extends AttributeKind<String> {
    @Override
    default String read(String normal) {
      return normal;
    }
  }

  /** One line of text, which {@code syntax} checks unless it is blank. */
  record Text(int maxLength, Consumer<String> syntax) implements Verbatim {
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

  /** One line of text with a structure. The parser must take a blank too. */
  record Parsed<T>(int maxLength, Function<String, T> parser) implements AttributeKind<T> {
    @Override
    public String normalise(String value) {
      return new Text(maxLength, this::read).normalise(value);
    }

    @Override
    public T read(String normal) {
      return parser.apply(normal);
    }
  }

  /** Text that is never displayed, and in which trailing blanks count. */
  record Secret(int maxLength) implements Verbatim {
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
  record Name(ObjectType type) implements Verbatim {
    @Override
    public String normalise(String value) {
      return value.isBlank() ? "" : type.checkName(value.stripTrailing());
    }
  }

  /**
   * A whole number within bounds, or else a word such as AUTO, if it has one, which reads as -1.
   */
  record Range(int min, int max, String word) implements AttributeKind<Integer> {
    public Range(int min, int max) {
      this(min, max, "");
    }

    @Override
    public String normalise(String value) {
      String given = keyword(value);
      if (!word.isEmpty() && given.equals(word)) {
        return word;
      }
      long number = given.matches("[0-9]{1,18}") ? Long.parseLong(given) : -1;
      if (number < min || number > max) {
        throw new IllegalArgumentException(
            "it takes %sa whole number from %s to %s, not '%.40s'"
                .formatted(word.isEmpty() ? "" : word + " or ", min, max, value));
      }
      return Long.toString(number);
    }

    @Override
    public Integer read(String normal) {
      return normal.equals(word) ? -1 : Integer.parseInt(normal);
    }
  }

  /**
   * One of a few keywords, each of which may have synonyms.
   *
   * @param meanings the value of each keyword, in the same order
   * @param isFlag whether MQSC writes YES and NO as a bare keyword, as in SHARE and NOSHARE
   */
  record Choice<T>(
      List<String> choices, List<T> meanings, Map<String, String> synonyms, boolean isFlag)
      implements AttributeKind<T> {
    public static Choice<String> of(String... choices) {
      return new Choice<>(List.of(choices), List.of(choices), Map.of(), false);
    }

    public static <E extends Enum<E>> Choice<E> of(Class<E> type) {
      List<E> constants = List.of(type.getEnumConstants());
      return new Choice<>(constants.stream().map(Enum::name).toList(), constants, Map.of(), false);
    }

    /** The constants of an enum, under other keywords in the same order. */
    public static <E extends Enum<E>> Choice<E> of(Class<E> type, String... keywords) {
      return new Choice<>(List.of(keywords), List.of(type.getEnumConstants()), Map.of(), false);
    }

    public static Choice<Boolean> either(String ifTrue, String ifFalse) {
      return new Choice<>(List.of(ifTrue, ifFalse), List.of(true, false), Map.of(), false);
    }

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

    @Override
    public T read(String normal) {
      return meanings.get(choices.indexOf(normal));
    }
  }
}
