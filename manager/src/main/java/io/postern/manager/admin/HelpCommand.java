package io.postern.manager.admin;

import io.postern.manager.admin.CommandTable.Entry;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.AttributeKind;
import io.postern.manager.definition.Choices.ChannelType;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.mqsc.Parameter;
import io.postern.manager.mqsc.Verb;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** HELP, which reads the tables of commands and attributes. Owned by the core's thread. */
record HelpCommand(CommandTable commands) {
  private static final Definition NEW_TOPIC = Definition.of(ObjectType.TOPIC, "NEW");

  void run(CommandRequest request) {
    List<String> words = request.command().parameters().stream().map(Parameter::keyword).toList();
    if (words.isEmpty()) {
      overview(request);
      return;
    }
    List<Entry> found =
        commands.entries().stream()
            .filter(entry -> List.of(entry.verb().name(), entry.object()).containsAll(words))
            .toList();
    Attribute<?> attribute = words.size() == 1 ? attributeNamed(words.get(0)) : null;
    if (found.isEmpty() && attribute == null) {
      throw new IllegalArgumentException(
          "%s is no command or attribute. HELP lists the commands"
              .formatted(String.join(" ", words)));
    }

    for (Entry entry : found) {
      request.print(entry.verb() + " " + entry.object() + entry.syntax());
      request.print("   " + entry.effect());
    }
    if (found.stream()
        .anyMatch(entry -> entry.verb() == Verb.ALTER || entry.verb() == Verb.DEFINE)) {
      Stream.of(ObjectType.values())
          .filter(type -> words.contains(type.name()))
          .forEach(type -> listAttributes(request, type));
    }
    if (attribute != null) {
      request.print(attribute + " is an attribute of " + objectsOf(attribute) + ":");
      describe(request, attribute);
    }
  }

  private static @Nullable Attribute<?> attributeNamed(String word) {
    Attribute<?> attribute = Attribute.named(word);
    return attribute != null ? attribute : Attribute.negatedBy(word);
  }

  private void overview(CommandRequest request) {
    for (Verb verb : Verb.values()) {
      String objects =
          commands.entries().stream()
              .filter(entry -> entry.verb() == verb)
              .map(Entry::object)
              .collect(Collectors.joining(" "));
      if (!objects.isEmpty()) {
        request.print("%-8s %s".formatted(verb, objects));
      }
    }
    request.print("For more, name a verb, an object, both, or an attribute: HELP DEFINE QLOCAL");
    request.print("Names become upper case unless they are in single quotes. END leaves.");
  }

  private static void listAttributes(CommandRequest request, ObjectType type) {
    request.print("The attributes of " + type + ":");
    Attribute.all().stream()
        .filter(attribute -> attribute.belongsTo(type))
        .forEach(attribute -> describe(request, attribute));
  }

  private static void describe(CommandRequest request, Attribute<?> attribute) {
    String usual = attribute.defaultText().isEmpty() ? "" : ", default " + attribute.defaultText();
    String inherited = NEW_TOPIC.inherits(attribute) ? "; on a TOPIC, ASPARENT" : "";
    request.print(
        "   %-9s %s (%s%s%s)"
            .formatted(attribute, attribute.description(), valuesOf(attribute), usual, inherited));
  }

  /** The types of object that have an attribute, with a channel's type if not all have it. */
  static String objectsOf(Attribute<?> attribute) {
    List<String> types =
        Stream.of(ObjectType.values()).filter(attribute::belongsTo).map(Enum::name).toList();
    List<String> channels =
        Stream.of(ChannelType.values())
            .filter(attribute::belongsToChannel)
            .map(Enum::name)
            .toList();
    boolean everyChannel = channels.size() == ChannelType.values().length;
    return types.size() == ObjectType.values().length
        ? "all"
        : String.join(", ", types)
            .replace("CHANNEL", everyChannel ? "CHANNEL" : String.join(", ", channels));
  }

  static String valuesOf(Attribute<?> attribute) {
    AttributeKind<?> kind = attribute.kind();
    if (kind instanceof AttributeKind.Range range) {
      return (range.word().isEmpty() ? "" : range.word() + ", ")
          + range.min()
          + " to "
          + range.max();
    } else if (kind instanceof AttributeKind.Choice<?> choice && !choice.isFlag()) {
      return String.join(", ", choice.choices());
    } else if (kind instanceof AttributeKind.Text text) {
      return "text(" + text.maxLength() + ")";
    } else if (kind instanceof AttributeKind.Parsed<?> parsed) {
      return "text(" + parsed.maxLength() + ")";
    }
    return attribute.isFlag()
        ? attribute + ", NO" + attribute
        : attribute.isSecret() ? "secret" : "name";
  }
}
