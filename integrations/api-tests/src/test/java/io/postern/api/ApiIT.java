package io.postern.api;

import static com.tngtech.archunit.core.domain.JavaModifier.PROTECTED;
import static com.tngtech.archunit.core.domain.JavaModifier.PUBLIC;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.postern.server.testing.Program;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

/** Applications are shown the types that docs/api.md lists, and no others. */
class ApiIT {
  private static final Path ROOT = Program.root();
  private static final String VERSION = System.getProperty("postern.version");

  /** These pages are for those who work on Postern. */
  private static final String INNER_PAGES =
      "(architecture|protocol|records|storage|conformance)\\.md";

  private static final List<Path> MODULES =
      Stream.concat(children(ROOT), children(ROOT.resolve("integrations")))
          .filter(folder -> Files.exists(folder.resolve("pom.xml")))
          .toList();

  /** The javax modules are left out, since their classes have the names of the originals. */
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .importPaths(
              MODULES.stream()
                  .filter(module -> !module.toString().endsWith("-javax"))
                  .map(module -> module.resolve("target/classes"))
                  .toList());

  private static final Set<String> API =
      read(ROOT.resolve("docs/api.md"))
          .lines()
          .filter(line -> line.startsWith("| `"))
          .map(row -> matches("`(.*?)`", row).toList())
          .flatMap(row -> row.stream().skip(1).map(type -> binaryName(row.get(0), type)))
          .collect(toSet());

  @Test
  void theListedTypesExistAndArePublic() {
    assertThat(API)
        .contains("io.postern.manager.QueueManager$Builder")
        .allMatch(name -> CLASSES.contain(name) && isVisible(CLASSES.get(name)));
  }

  @Test
  void theirSupertypesAreListed() {
    assertListed(
        API.stream()
            .map(CLASSES::get)
            .flatMap(
                type -> Stream.concat(type.getSuperclass().stream(), type.getInterfaces().stream()))
            .map(JavaType::getAllInvolvedRawTypes)
            .flatMap(Set::stream)
            .map(JavaClass::getName));
  }

  /**
   * The three exceptions spare each message the parsing of a name, and the page owns up to them.
   */
  @Test
  void theirSignaturesMentionOnlyListedTypes() {
    Stream<String> leaks =
        API.stream()
            .flatMap(name -> CLASSES.get(name).getMembers().stream())
            .filter(member -> isVisible(member))
            .filter(member -> signature(member).anyMatch(ApiIT::isUnlisted))
            .map(member -> member.getFullName().replaceAll("io\\.postern[a-z.]*", ""));
    assertThat(leaks)
        .containsExactlyInAnyOrder(
            "PosternDestination.parsed()",
            "PosternQueue.<init>(DestinationName)",
            "PosternTopic.<init>(DestinationName)");
  }

  @Test
  void theSamplesUseOnlyListedTypes() {
    assertListed(
        CLASSES.getPackage("io.postern.samples").getClassDependenciesFromThisPackage().stream()
            .map(use -> use.getTargetClass().getBaseComponentType().getName()));
  }

  @Test
  void theManualNamesOnlyListedTypes() {
    assertListed(
        userPages()
            .flatMap(page -> matches("(io\\.postern\\.(?:[a-z]+\\.)+[A-Z]\\w+)", page))
            .filter(name -> !name.startsWith("io.postern.shaded.")));
  }

  /** A block has no imports, so its names mean what they do in the source that it is taken from. */
  @Test
  void theManualsCodeUsesOnlyListedTypes() {
    List<String> sources =
        MODULES.stream()
            .flatMap(
                module ->
                    javaFiles(module.resolve(module.endsWith("samples") ? "src" : "src/test")))
            .map(file -> withoutLayout(read(file)))
            .toList();
    assertListed(
        userPages()
            .flatMap(page -> matches("(?ms)^ *```java\\s*$(.*?)^ *```", page))
            .map(ApiIT::withoutLayout)
            .flatMap(
                block ->
                    sources.stream()
                        .filter(source -> source.contains(block))
                        .flatMap(source -> typesUsed(block, source))));
  }

  @Test
  void moduleDescriptorsExportOnlyListedTypes() {
    List<ModuleDescriptor> descriptors =
        jarsOfModulesWith("moditect-maven-plugin", ".jar")
            .map(jar -> ModuleFinder.of(jar).findAll().iterator().next().descriptor())
            .toList();
    Set<String> exported =
        descriptors.stream()
            .flatMap(module -> module.exports().stream())
            .filter(export -> !export.isQualified())
            .map(ModuleDescriptor.Exports::source)
            .collect(toSet());
    assertListed(
        CLASSES.stream()
            .filter(type -> exported.contains(type.getPackageName()) && isVisible(type))
            .map(JavaClass::getName));
    assertThat(descriptors.stream().flatMap(module -> module.requires().stream()))
        .filteredOn(other -> other.name().startsWith("io.postern."))
        .noneMatch(
            other -> other.modifiers().contains(ModuleDescriptor.Requires.Modifier.TRANSITIVE));
  }

  @Test
  void theJavadocDescribesOnlyListedTypes() throws IOException {
    for (Path jar : jarsOfModulesWith("maven-javadoc-plugin", "-javadoc.jar").toList()) {
      try (ZipFile pages = new ZipFile(jar.toFile())) {
        assertListed(
            pages.stream()
                .map(ZipEntry::getName)
                .flatMap(page -> matches("(io/postern/[a-z/]+/[A-Z][\\w.]*)\\.html", page))
                .map(type -> type.replace('.', '$').replace('/', '.')));
      }
    }
  }

  /** Some listed type must be among them, which shows that the search works. */
  private static void assertListed(Stream<String> types) {
    Set<String> found = types.collect(toSet());
    assertThat(found.stream().filter(ApiIT::isUnlisted)).as("not in docs/api.md").isEmpty();
    assertThat(found).containsAnyElementsOf(API);
  }

  private static boolean isUnlisted(String type) {
    return type.startsWith("io.postern.") && !API.contains(type);
  }

  private static boolean isVisible(JavaClass type) {
    return isVisible((HasModifiers) type)
        && type.getEnclosingClass().map(outer -> isVisible(outer)).orElse(true);
  }

  private static boolean isVisible(HasModifiers element) {
    return element.getModifiers().contains(PUBLIC) || element.getModifiers().contains(PROTECTED);
  }

  private static Stream<String> signature(JavaMember member) {
    List<JavaClass> types = new ArrayList<>(member.getAllInvolvedRawTypes());
    if (member instanceof JavaCodeUnit code) {
      types.addAll(code.getExceptionTypes());
    }
    return types.stream().map(JavaClass::getName);
  }

  /** The main-source types that a block names, through its source's imports or package. */
  private static Stream<String> typesUsed(String block, String source) {
    String home = matches("package ([\\w.]+);", source).findFirst().orElseThrow();
    return matches("\\b([A-Z]\\w+)", block)
        .map(
            name ->
                matches("import ([\\w.]+\\." + name + ");", source)
                    .findFirst()
                    .orElse(home + "." + name))
        .filter(type -> CLASSES.contain(type) && !type.startsWith("io.postern.samples."));
  }

  private static Stream<Path> jarsOfModulesWith(String plugin, String ending) {
    List<Path> modules =
        MODULES.stream()
            .filter(module -> read(module.resolve("pom.xml")).contains(plugin))
            .toList();
    assertThat(modules).contains(ROOT.resolve("provider"));
    return modules.stream()
        .map(
            module ->
                module.resolve("target/postern-" + module.getFileName() + "-" + VERSION + ending));
  }

  private static Stream<String> userPages() {
    return Stream.concat(Stream.of(ROOT.resolve("README.md")), children(ROOT.resolve("docs")))
        .filter(page -> page.toString().endsWith(".md"))
        .filter(page -> !page.getFileName().toString().matches(INNER_PAGES))
        .map(ApiIT::read);
  }

  private static String binaryName(String packageName, String type) {
    return packageName + "." + type.replace('.', '$');
  }

  private static String withoutLayout(String code) {
    return code.strip().replaceAll("\\s+", " ");
  }

  /** The first group of each match. */
  private static Stream<String> matches(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1));
  }

  private static Stream<Path> javaFiles(Path path) {
    return Files.isDirectory(path)
        ? children(path).flatMap(ApiIT::javaFiles)
        : Stream.of(path).filter(file -> file.toString().endsWith(".java"));
  }

  private static Stream<Path> children(Path folder) {
    try (Stream<Path> children = Files.list(folder)) {
      return children.toList().stream();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
