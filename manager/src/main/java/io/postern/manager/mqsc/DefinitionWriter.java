package io.postern.manager.mqsc;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.AttributeKind;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import java.util.Comparator;
import java.util.StringJoiner;

/**
 * Writes a definition as the command that makes it again: DEFINE with REPLACE, or ALTER QMGR. Only
 * attributes that were set are written, one to a line, and the text ends with a line break.
 */
public final class DefinitionWriter {
  private DefinitionWriter() {}

  /** The command holds whatever secrets the definition does. */
  public static String write(Definition definition) {
    boolean isManager = definition.type() == ObjectType.QMGR;
    StringJoiner lines = new StringJoiner(" +\n  ", "", isManager ? "\n" : " REPLACE\n");
    lines.add(
        isManager
            ? "ALTER QMGR"
            : "DEFINE " + definition.type() + "(" + quote(definition.name()) + ")");
    definition.values().keySet().stream()
        // Other readers of MQSC want the channel type straight after the name.
        .sorted(Comparator.comparing(attribute -> attribute != Attribute.CHLTYPE))
        .forEach(attribute -> lines.add(parameter(definition, attribute)));
    return lines.toString();
  }

  private static String parameter(Definition definition, Attribute<?> attribute) {
    String value = definition.text(attribute);
    if (attribute.isFlag()) {
      return flag(attribute, value);
    }
    boolean bare =
        attribute.kind() instanceof AttributeKind.Range
            || attribute.kind() instanceof AttributeKind.Choice;
    return attribute + "(" + (bare ? value : quote(value)) + ")";
  }

  /** A flag as its bare keyword or its NO form. */
  public static String flag(Attribute<?> flag, String text) {
    return (flag.kind().read(text).equals(true) ? "" : "NO") + flag;
  }

  /** A text as MQSC reads it back unchanged. */
  public static String quote(String text) {
    return "'" + (text.isEmpty() ? " " : text.replace("'", "''")) + "'";
  }
}
