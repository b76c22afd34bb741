package io.postern.server;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.postern.manager.state.Slots;
import io.postern.transport.Fields;
import jakarta.jms.Destination;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which code may use which. Packages are given as lists with blanks between. */
class ArchitectureTest {
  private static final String PROVIDER =
      "io.postern.jms.. io.postern.jndi.. io.postern.activation..";

  /** The rules are checked on the plain jars of these modules, whose Netty is io.netty. */
  private static final Pattern RELOCATED_JAR =
      Pattern.compile(
          ".*/postern-(transport|manager|provider|replication|amqp)-[^/]*(?<!-plain)\\.jar!.*");

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(place -> !place.contains("test-classes"))
          .withImportOption(place -> !place.contains("-tests.jar"))
          .withImportOption(place -> !place.matches(RELOCATED_JAR))
          .importPackages("io.postern");

  @ParameterizedTest
  @CsvSource({
    "io.postern.transport.., io.netty..",
    "io.postern.store.., net.openhft..",
    "io.postern.manager.., io.postern.transport.. io.postern.store.. io.netty..",
    "io.postern.replication.., io.postern.transport.. io.postern.store.. io.postern.manager.. io.netty..",
    "io.postern.amqp.., io.postern.transport.. io.netty..",
    PROVIDER + ", io.postern.transport.. io.netty.. jakarta.jms.."
  })
  void aModuleUsesOnlyWhatLiesBelowIt(String module, String below) {
    String allowed = module + " " + below;
    noClasses()
        .that()
        .resideInAnyPackage(module.split(" "))
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("io.postern..", "io.netty..", "net.openhft..", "jakarta..")
                .and(not(resideInAnyPackage(allowed.split(" ")))))
        .check(CLASSES);
  }

  /** So that the engine can be replaced. */
  @Test
  void onlyOnePackageKnowsJRaft() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.postern.replication.jraft")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.alipay..", "com.google.protobuf..")
        .check(CLASSES);
  }

  /** Frames are the core's API, and another protocol may make them too. */
  @Test
  void framesKnowNothingOfTheirEncoding() {
    noClasses()
        .that()
        .resideInAPackage("io.postern.transport.frame..")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("io.netty..", "io.postern.transport.codec..")
                .or(equivalentTo(Fields.class)))
        .check(CLASSES);
  }

  /** So a change to the wire's encoding cannot change what is on disk. */
  @Test
  void onlyTheTransportsUseTheWireEncoding() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.postern.transport.net..", "io.postern.transport.codec..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.postern.transport.codec..")
        .check(CLASSES);
  }

  @Test
  void onlyTheStorageSideKnowsTheRowOfAQueuedMessage() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "io.postern.manager.state", "io.postern.manager.queue", "io.postern.manager.reclaim")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Slots.class)
        .check(CLASSES);
  }

  /**
   * The public destinations and exceptions share a package with the factories, at the top, though
   * the packages below must make them.
   */
  @Test
  void noPackagesFormACycle() {
    slices()
        .matching("io.postern.(**)")
        .should()
        .beFreeOfCycles()
        .ignoreDependency(
            resideInAnyPackage("io.postern.jms.."),
            resideInAnyPackage("io.postern.jms")
                .and(assignableTo(Destination.class).or(assignableTo(Exception.class))))
        .check(CLASSES);
  }
}
