package io.postern.manager.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.Attribute;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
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
    assertScriptsRun(PAGE);
  }

  @Test
  void thoseOfTheTroubleshootingPageRun() throws IOException {
    mqsc("DEFINE QLOCAL(ORDERS)");
    assertScriptsRun(PAGE.resolveSibling("troubleshooting.md"));
  }

  private void assertScriptsRun(Path page) throws IOException {
    List<String> scripts =
        Pattern.compile("(?s)```mqsc\\R(.*?)```")
            .matcher(Files.readString(page))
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
            HelpCommand.objectsOf(attribute),
            HelpCommand.valuesOf(attribute),
            attribute.defaultText(),
            attribute.description());
  }
}
