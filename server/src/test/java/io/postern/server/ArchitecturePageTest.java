package io.postern.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps docs/architecture.md in step with the source. */
class ArchitecturePageTest {
  private static final Path ROOT = Path.of("..");
  private static final Pattern TYPE_ON_PAGE = Pattern.compile("`([A-Z][a-z]\\w*)[`.]");
  private static final Pattern DECLARED =
      Pattern.compile("(?:class|interface|record|enum) ([A-Z]\\w*)");

  @Test
  void everyTypeThatItNamesExists() throws IOException {
    List<String> types = new ArrayList<>(List.of("ServiceLoader"));
    for (String module :
        List.of(
            "transport",
            "store",
            "manager",
            "provider",
            "replication",
            "amqp",
            "server",
            "integrations/api-tests")) {
      try (Stream<Path> files = Files.walk(ROOT.resolve(module).resolve("src"))) {
        for (Path file : files.filter(one -> one.toString().endsWith(".java")).toList()) {
          DECLARED
              .matcher(Files.readString(file))
              .results()
              .forEach(one -> types.add(one.group(1)));
        }
      }
    }
    List<String> named = TYPE_ON_PAGE.matcher(page()).results().map(one -> one.group(1)).toList();
    assertThat(named).isNotEmpty().filteredOn(name -> !types.contains(name)).isEmpty();
  }

  @Test
  void itMapsEveryPackageOfTheManager() throws IOException {
    try (Stream<Path> folders =
        Files.list(ROOT.resolve("manager/src/main/java/io/postern/manager"))) {
      assertThat(page())
          .contains(
              folders
                  .filter(Files::isDirectory)
                  .map(one -> "`" + one.getFileName() + "`")
                  .toList());
    }
  }

  private static String page() throws IOException {
    return Files.readString(ROOT.resolve("docs/architecture.md"));
  }
}
