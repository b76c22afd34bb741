package io.postern.manager.mqsc;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.AttributeKind;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class ScriptPropertiesTest {
  private static final List<String> TEXT =
      List.of("a", "Z", "'", "''", " ", "+", "-", ";", ",", "(", ")", "é", "😀", "\u2028", "\"");
  private static final List<String> DAMAGE =
      List.of(
          "",
          "'",
          "(",
          ")",
          ";",
          "+\n",
          "-\r\n",
          "\n",
          "\n*",
          "*",
          ",",
          "\0",
          "\ud83d",
          "\uFEFF",
          " WHERE(A EQ ",
          " NO",
          " SHARE ");

  @Property(tries = 1_000, seed = "1")
  void aWrittenDefinitionReadsBackTheSame(@ForAll Random random) {
    Definition definition = definition(random);
    Command command = (Command) Statements.of(DefinitionWriter.write(definition)).get(0);
    boolean isManager = definition.type() == ObjectType.QMGR;
    assertThat(command.verb()).isEqualTo(isManager ? Verb.ALTER : Verb.DEFINE);
    assertThat(command.parameter("REPLACE") == null).isEqualTo(isManager);
    Definition read =
        Definition.of(
            ObjectType.valueOf(command.object()), isManager ? definition.name() : command.name());
    for (Parameter parameter : command.parameters()) {
      Attribute<?> negated = Attribute.negatedBy(parameter.keyword());
      if (negated != null) {
        read = read.with(negated, "NO");
      } else if (!parameter.keyword().equals("REPLACE")) {
        read =
            read.with(
                Attribute.named(parameter.keyword()),
                parameter.isBare() ? "YES" : parameter.value());
      }
    }
    assertThat(read).isEqualTo(definition);
  }

  @Example
  void theReadableFormLeavesSecretsOut() {
    Definition sender =
        Definition.of(ObjectType.CHANNEL, "a.b")
            .with(Attribute.DESCR, "It's")
            .with(Attribute.CHLTYPE, "SDR")
            .with(Attribute.PASSWORD, "sesame");
    assertThat(DefinitionWriter.write(sender.withoutSecrets()))
        .isEqualTo("DEFINE CHANNEL('a.b') +\n  CHLTYPE(SDR) +\n  DESCR('It''s') REPLACE\n");
  }

  @Property(tries = 500, seed = "2")
  void aCommandMayBeContinuedAnywhere(@ForAll Random random) {
    String script = DefinitionWriter.write(definition(random));
    String line = script.replace("+\n  ", "").strip();
    StringBuilder broken = new StringBuilder();
    for (char c : line.toCharArray()) {
      // An asterisk in the first column would begin a comment.
      if (!broken.isEmpty() && c != '*' && random.nextInt(8) == 0) {
        broken.append(
            Character.isWhitespace(c)
                ? "-\n"
                : pick(random, List.of("-\r\n", "+ \n\t ", "+\n* it's +\n\n ")));
      }
      broken.append(c);
    }
    assertThat(Statements.of(broken.toString())).isEqualTo(Statements.of(script));
  }

  @Property(tries = 5_000, seed = "3")
  void damageGivesErrorsInOrderAndSparesTheNextCommand(@ForAll Random random) {
    StringBuilder script = new StringBuilder(DefinitionWriter.write(definition(random)));
    for (int edits = 1 + random.nextInt(4); edits > 0; edits--) {
      int at = random.nextInt(script.length() + 1);
      script.replace(at, at + random.nextInt(4), pick(random, DAMAGE));
    }
    script.append("\n;\nPING QMGR");
    int lines = (int) script.toString().lines().count();
    List<Statement> statements = Statements.of(script.toString());
    assertThat(statements).extracting(Statement::line).isSorted().doesNotHaveDuplicates();
    assertThat(statements).endsWith(new Command(lines, Verb.PING, "QMGR", null, List.of(), null));
    for (Statement statement : statements) {
      if (statement instanceof SyntaxError error) {
        assertThat(error.faultLine()).isBetween(error.line(), lines - 1);
        assertThat(error.cause()).matches("[ -~]{10,200}");
      }
    }
  }

  private static Definition definition(Random random) {
    ObjectType type = pick(random, List.of(ObjectType.values()));
    Definition definition = Definition.of(type, name(random, type));
    for (Attribute<?> attribute : Attribute.all()) {
      if (attribute.belongsTo(type) && random.nextBoolean()) {
        definition = definition.with(attribute, value(random, attribute));
      }
    }
    return definition;
  }

  private static String value(Random random, Attribute<?> attribute) {
    AttributeKind<?> kind = attribute.kind();
    if (kind instanceof AttributeKind.Range range) {
      return !range.word().isEmpty() && random.nextBoolean()
          ? range.word().toLowerCase(Locale.ROOT)
          : "" + random.nextInt(range.min(), range.max() + 1);
    } else if (kind instanceof AttributeKind.Choice<?> choice) {
      return pick(random, choice.choices());
    } else if (kind instanceof AttributeKind.Name name) {
      return random.nextInt(4) == 0 ? "" : name(random, name.type());
    }
    return switch (attribute.name()) {
      case "CONNAME" -> "mq-1(1415), mq-2";
      case "DESTCORL" -> "0aF1";
      case "TRIGSEL", "SELECTOR" -> "kind = 'it''s' AND size > -1";
      case "SSLCIPH" -> "ANY_TLS12_OR_HIGHER";
      case "SSLPEER" -> "CN=app*,O=Bank";
      case "BASEDNU", "BASEDNG" -> "ou=people,dc=example";
      case "CLASSUSR", "SHORTUSR", "USRFIELD", "CLASSGRP", "GRPFIELD", "FINDGRP" -> "uid";
      default -> text(random);
    };
  }

  private static String name(Random random, ObjectType type) {
    return "a." + (type.isQueue() ? text(random) : "B%" + random.nextInt(100));
  }

  private static String text(Random random) {
    StringBuilder text = new StringBuilder();
    for (int i = random.nextInt(8); i > 0; i--) {
      text.append(pick(random, TEXT));
    }
    return text.toString();
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
