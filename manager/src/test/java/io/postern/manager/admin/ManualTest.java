package io.postern.manager.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.AttributeKind;
import io.postern.manager.definition.Choices.ChannelType;
import io.postern.manager.definition.ObjectType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps docs/mqsc.md true. */
class ManualTest extends Managed {
  private static final Path PAGE = Path.of("../docs/mqsc.md");

  @Test
  void listsEveryAttribute() throws IOException {
    String table = Files.readString(PAGE).split("## Attributes", -1)[1].split("\n## ", -1)[0];

    assertThat(
            table.lines().filter(line -> line.startsWith("| `")).collect(Collectors.joining("\n")))
        .isEqualTo(Attribute.all().stream().map(ManualTest::row).collect(Collectors.joining("\n")));
  }

  @Test
  void itsScriptsRun() throws IOException {
    List<String> scripts =
        Pattern.compile("(?s)```mqsc\\R(.*?)```")
            .matcher(Files.readString(PAGE))
            .results()
            .map(block -> block.group(1))
            .toList();

    assertThat(scripts)
        .isNotEmpty()
        .allSatisfy(one -> assertThat(mqsc(one)).contains("Warnings: 0"));
  }

  private static String row(Attribute<?> attribute) {
    return "| `%s` | %s | %s | %s | %s |"
        .formatted(
            attribute,
            objects(attribute),
            values(attribute),
            attribute.defaultText(),
            attribute.description());
  }

  private static String objects(Attribute<?> attribute) {
    List<String> types =
        Stream.of(ObjectType.values()).filter(attribute::belongsTo).map(Enum::name).toList();
    List<String> channels =
        Stream.of(ChannelType.values())
            .filter(attribute::belongsToChannel)
            .map(Enum::name)
            .toList();
    return types.size() == ObjectType.values().length
        ? "all"
        : String.join(", ", types)
            .replace("CHANNEL", channels.size() == 3 ? "CHANNEL" : String.join(", ", channels));
  }

  private static String values(Attribute<?> attribute) {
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
