package io.postern.manager.admin;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ForeignKeywords;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.mqsc.Command;
import io.postern.manager.mqsc.Parameter;
import io.postern.manager.mqsc.Verb;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The attributes that a DEFINE or an ALTER sets.
 *
 * @param ignored the parameters of IBM MQ that deserve a warning, by its text
 */
record GivenAttributes(Map<Attribute<?>, String> values, Map<String, List<String>> ignored) {
  static final String PASSWORD_FILE = "PWDFILE";
  private static final Set<String> OPTIONS_OF_DEFINE = Set.of("LIKE", "REPLACE", "NOREPLACE");
  private static final Pattern CUSTOM_CAP = Pattern.compile("(?i)\\bCAPEXPRY\\s*\\(([^)]*)\\)");

  static GivenAttributes of(CommandRequest request, ObjectType type, boolean hasKeyStore) {
    Command command = request.command();
    String name = Objects.requireNonNullElse(command.name(), "");
    GivenAttributes settings =
        new GivenAttributes(new TreeMap<>(Attribute.ORDER), new LinkedHashMap<>());
    for (Parameter parameter : command.parameters()) {
      boolean isOption =
          command.verb() == Verb.DEFINE && OPTIONS_OF_DEFINE.contains(parameter.keyword());
      if (!isOption && !parameter.keyword().equals(PASSWORD_FILE)) {
        settings.read(parameter, type, name, hasKeyStore);
      }
    }
    // Older releases of IBM MQ take CAPEXPRY inside CUSTOM, and in newer ones that form wins.
    Matcher cap = CUSTOM_CAP.matcher(request.keyword("CUSTOM"));
    if (cap.find()) {
      settings.values.put(Attribute.CAPEXPRY, cap.group(1));
    }
    // Only on z/OS has a server connection a PUTAUT, and DEF is what it does everywhere.
    if (request.keyword("CHLTYPE").equals("SVRCONN") && request.keyword("PUTAUT").equals("DEF")) {
      settings.values.remove(Attribute.PUTAUT);
    }
    // These topics of IBM MQ have an empty topic string.
    if (request.keyword("TOPICOBJ").matches("SYSTEM\\.BROKER\\.DEFAULT\\.(STREAM|SUBPOINT)")) {
      settings.values.put(Attribute.TOPICOBJ, Definition.BASE_TOPIC);
    }
    if (request.keyword("MCAUSER").startsWith("*")) {
      throw request.unsupported(
          "MCAUSER must be a user's name. Close a channel with SET CHLAUTH and USERSRC(NOACCESS)");
    }
    return settings;
  }

  private void read(Parameter parameter, ObjectType type, String name, boolean hasKeyStore) {
    String keyword = parameter.keyword();
    Attribute<?> negated = Attribute.negatedBy(keyword);
    Attribute<?> attribute = negated != null ? negated : Attribute.named(keyword);
    if (attribute == null || !attribute.belongsTo(type)) {
      judgeForeign(parameter, type, name, hasKeyStore);
    } else if (attribute.isFlag() != parameter.isBare()) {
      throw new IllegalArgumentException(
          attribute.isFlag()
              ? "%s takes no value; write %s or NO%s".formatted(keyword, attribute, attribute)
              : keyword + " needs a value in parentheses");
    } else if (attribute.isFlag()) {
      values.put(attribute, negated == null ? "YES" : "NO");
    } else {
      values.put(attribute, parameter.value());
    }
  }

  private void judgeForeign(
      Parameter parameter, ObjectType type, String name, boolean hasKeyStore) {
    String keyword = parameter.keyword();
    String value =
        keyword.equals("CUSTOM")
            ? CUSTOM_CAP.matcher(parameter.value()).replaceFirst("")
            : parameter.value();
    ForeignKeywords.Verdict verdict = ForeignKeywords.judge(type, name, keyword, value);
    switch (verdict.outcome()) {
      case PASS -> {}
      case WARN ->
          ignored.computeIfAbsent(verdict.advice(), first -> new ArrayList<>()).add(keyword);
      case REFUSE, NEEDS_KEY_STORE -> {
        if (verdict.outcome() == ForeignKeywords.Outcome.REFUSE || !hasKeyStore) {
          throw new IllegalArgumentException(parameter + " is not supported. " + verdict.advice());
        }
      }
      case UNKNOWN ->
          throw new IllegalArgumentException(
              keyword + " is not an attribute of a " + type + "; correct or remove it");
    }
  }

  boolean has(Attribute<?> attribute) {
    return values.containsKey(attribute);
  }

  Definition applyTo(Definition base) {
    Definition result = base;
    for (Map.Entry<Attribute<?>, String> setting : values.entrySet()) {
      result = result.with(setting.getKey(), setting.getValue());
    }
    return result;
  }

  /** The same, with one more. */
  GivenAttributes with(Attribute<?> attribute, String value) {
    Map<Attribute<?>, String> changed = new TreeMap<>(Attribute.ORDER);
    changed.putAll(values);
    changed.put(attribute, value);
    return new GivenAttributes(changed, ignored);
  }

  /** The same, with a user's PASSWORD given as its hash. */
  GivenAttributes hashed(String hash) {
    GivenAttributes changed = with(Attribute.PWHASH, hash);
    changed.values.remove(Attribute.PASSWORD);
    return changed;
  }
}
