package io.postern.manager.mqsc;

import io.postern.manager.definition.Attribute;
import io.postern.manager.mqsc.CommandLexer.SyntaxException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Parses one command: verb, object, name and parameters. The calling thread owns it. */
final class CommandParser {
  private static final int MAX_KEYWORD_LENGTH = 32;

  private static final Map<String, String> OBJECT_SYNONYMS =
      Map.ofEntries(
          Map.entry("CHL", "CHANNEL"),
          Map.entry("CHS", "CHSTATUS"),
          Map.entry("LSTR", "LISTENER"),
          Map.entry("NL", "NAMELIST"),
          Map.entry("PRO", "PROCESS"),
          Map.entry("Q", "QUEUE"),
          Map.entry("QA", "QALIAS"),
          Map.entry("QC", "QCLUSTER"),
          Map.entry("QL", "QLOCAL"),
          Map.entry("QM", "QMODEL"),
          Map.entry("QMS", "QMSTATUS"),
          Map.entry("QR", "QREMOTE"),
          Map.entry("QS", "QSTATUS"),
          Map.entry("SEC", "SECURITY"),
          Map.entry("TPS", "TPSTATUS"));

  private final CommandText source;
  private final CommandLexer lexer;

  /** Each keyword so far, under its form without NO. */
  private final Map<String, String> seen = new HashMap<>();

  CommandParser(CommandText source) {
    this.source = source;
    this.lexer = new CommandLexer(source.text().toString());
  }

  Statement statement() {
    if (source.isTooLong()) {
      return source.errorAt(
          0, "a command has at most " + Script.MAX_COMMAND_LENGTH + " characters");
    }
    // In UTF-16 every other byte is zero, which no other message would make plain.
    if (source.text().chars().anyMatch(c -> c == 0)) {
      return source.errorAt(0, "the line holds zero bytes; save the script as UTF-8");
    }
    try {
      return command();
    } catch (SyntaxException fault) {
      return source.errorAt(fault.offset, String.valueOf(fault.getMessage()));
    }
  }

  private Command command() {
    if (source.text().toString().strip().equals("?")) {
      return help(List.of());
    }
    Verb verb = verb();
    if (verb == Verb.HELP) {
      return help(topics());
    }
    int offset = lexer.skipSeparators();
    String object = objectInFull(keyword("an object type after " + verb));
    List<String> names = lexer.values(object);
    requireOne(object, names, offset);
    List<Parameter> parameters = new ArrayList<>();
    WhereClause where = null;
    while (!lexer.atEnd()) {
      offset = lexer.skipSeparators();
      Parameter parameter = parameter(offset);
      if (parameter.keyword().equals("WHERE")) {
        where = filter(parameter.values(), offset);
      } else {
        parameters.add(parameter);
      }
    }
    String name = names.isEmpty() ? null : names.get(0);
    return new Command(source.firstLine(), verb, object, name, parameters, where);
  }

  private Command help(List<Parameter> topics) {
    return new Command(source.firstLine(), Verb.HELP, "", null, topics, null);
  }

  /** The words after HELP, in full. */
  private List<Parameter> topics() {
    List<Parameter> topics = new ArrayList<>();
    while (!lexer.atEnd()) {
      String word = keyword("a verb, an object type or an attribute");
      Verb verb = Verb.named(word);
      topics.add(new Parameter(verb != null ? verb.name() : objectInFull(word), List.of()));
    }
    return topics;
  }

  private Verb verb() {
    int offset = lexer.skipSeparators();
    String word = keyword("a command such as DEFINE");
    Verb verb = Verb.named(word);
    if (verb == null) {
      throw new SyntaxException(
          offset,
          word
              + " is not a command such as DEFINE; if this continues the line before, end that with +");
    }
    return verb;
  }

  private Parameter parameter(int offset) {
    String keyword = attributeInFull(keyword("a keyword"));
    Verb verb = Verb.named(keyword);
    if (verb == Verb.DEFINE || verb == Verb.ALTER || verb == Verb.DISPLAY) {
      throw new SyntaxException(
          offset, keyword + " starts a new command; remove the + or - before it");
    }
    String earlier = seen.put(keyword.startsWith("NO") ? keyword.substring(2) : keyword, keyword);
    if (earlier != null) {
      String fault = earlier.equals(keyword) ? " is given twice" : " contradicts " + earlier;
      throw new SyntaxException(offset, keyword + fault + "; keep one");
    }
    List<String> values = lexer.values(keyword);
    Attribute<?> attribute = Attribute.named(keyword);
    if (attribute != null && attribute != Attribute.CONNAME && attribute != Attribute.GROUPS) {
      requireOne(keyword, values, offset);
    }
    if (keyword.equals("TYPE")) {
      values = values.stream().map(CommandParser::objectInFull).toList();
    }
    return new Parameter(keyword, values);
  }

  private String keyword(String description) {
    int offset = lexer.skipSeparators();
    String word = lexer.keyword(description);
    if (word.length() > MAX_KEYWORD_LENGTH) {
      throw new SyntaxException(
          offset, "expected " + description + ", but found a word too long to be one");
    }
    return word;
  }

  private static WhereClause filter(List<String> parts, int offset) {
    for (WhereClause.Operator operator : WhereClause.Operator.values()) {
      if (parts.size() == 3 && operator.name().equals(parts.get(1))) {
        return new WhereClause(attributeInFull(parts.get(0)), operator, parts.get(2));
      }
    }
    throw new SyntaxException(
        offset,
        "WHERE takes an attribute, one of %s and a value, as in WHERE(CURDEPTH GT 0)"
            .formatted(Arrays.toString(WhereClause.Operator.values())));
  }

  private static void requireOne(String keyword, List<String> values, int offset) {
    if (values.size() > 1) {
      throw new SyntaxException(
          offset, keyword + " takes one value; put text with blanks or commas in single quotes");
    }
  }

  private static String objectInFull(String word) {
    return OBJECT_SYNONYMS.getOrDefault(word, word);
  }

  private static String attributeInFull(String word) {
    Attribute<?> attribute = Attribute.named(word);
    return attribute == null ? word : attribute.name();
  }
}
