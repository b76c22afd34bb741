package io.postern.samples;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.server.testing.Program;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Java in the documentation is copied from a test or a sample, so that it cannot rot. */
class DocumentationIT {
  private static final Path ROOT = Program.root();
  private static final Pattern JAVA_BLOCK = Pattern.compile("(?ms)^ *```java\\s*$(.*?)^ *```");
  private static final List<String> RUN_BY_TESTS = new ArrayList<>();

  @BeforeAll
  static void readSources() throws IOException {
    for (String file : files("(.*/src/test/java|samples/src/main/java)/.*\\.java")) {
      RUN_BY_TESTS.add(withoutLayout(Files.readString(ROOT.resolve(file))));
    }
  }

  static List<String> pages() throws IOException {
    return files("README\\.md|docs/.*\\.md");
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyJavaBlockIsInCodeThatATestRuns(String page) throws IOException {
    Stream<String> strays =
        JAVA_BLOCK
            .matcher(Files.readString(ROOT.resolve(page)))
            .results()
            .map(block -> withoutLayout(block.group(1)))
            .filter(block -> RUN_BY_TESTS.stream().noneMatch(source -> source.contains(block)));
    assertThat(strays).as("the blocks of %s that are in no test or sample", page).isEmpty();
  }

  @Test
  void everySampleIsListedAndTested() throws IOException {
    String page = Files.readString(ROOT.resolve("docs/samples.md"));
    String test =
        Files.readString(ROOT.resolve("samples/src/test/java/io/postern/samples/SamplesIT.java"));
    assertThat(files("samples/src/main/java/.*/[A-Z]\\w*\\.java"))
        .map(file -> file.replaceAll(".*/|\\.java", ""))
        .isNotEmpty()
        .allSatisfy(sample -> assertThat(page).contains(sample))
        .allSatisfy(sample -> assertThat(test).contains(sample));
  }

  /** The lines of code, less their indentation and the blank ones. */
  private static String withoutLayout(String code) {
    return code.lines()
        .map(String::strip)
        .filter(line -> !line.isEmpty())
        .collect(Collectors.joining("\n"));
  }

  private static List<String> files(String pattern) throws IOException {
    List<String> found = new ArrayList<>();
    collect(ROOT, found);
    return found.stream().filter(Pattern.compile(pattern).asMatchPredicate()).sorted().toList();
  }

  /** Stays out of build output, where files come and go while tests run. */
  private static void collect(Path folder, List<String> found) throws IOException {
    try (Stream<Path> children = Files.list(folder)) {
      for (Path child : children.toList()) {
        if (!Files.isDirectory(child)) {
          found.add(ROOT.relativize(child).toString().replace(File.separatorChar, '/'));
        } else if (!child.getFileName().toString().matches("target|node_modules|\\..*")) {
          collect(child, found);
        }
      }
    }
  }
}
