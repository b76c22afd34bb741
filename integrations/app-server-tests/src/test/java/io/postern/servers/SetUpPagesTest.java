package io.postern.servers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SetUpPagesTest {
  private static final Pattern XML = Pattern.compile("```xml\\R(.*?)```", Pattern.DOTALL);

  @ParameterizedTest
  @ValueSource(strings = {"wildfly", "liberty", "tomcat"})
  void showsTheFilesThatTheTestsUseAndNoOthers(String server) throws IOException {
    String page = Files.readString(Path.of("../../docs", server + ".md"));
    List<String> shown = XML.matcher(page).results().map(block -> block.group(1)).toList();

    try (Stream<Path> used = Files.list(Installation.CONFIGURATION.resolve(server))) {
      assertThat(used.map(file -> contentOf(file.toFile(), UTF_8)))
          .containsExactlyInAnyOrderElementsOf(shown);
    }
  }
}
