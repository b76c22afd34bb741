package io.postern.frameworks;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.util.stream.Stream;

/** Paths of the jars that an application gets from Maven, picked from this test's class path. */
final class PublishedJars {
  static final String CLIENT = matching("postern-(transport|provider)|slf4j-api|jakarta.jms-api");
  static final String EMBEDDED =
      join(CLIENT, matching("postern-(store|manager)|chronicle-[a-z]+|posix|affinity|hppc"));
  static final String ADAPTER =
      join(CLIENT, matching("postern-resource-adapter|jakarta.(resource|transaction)-api"));

  private PublishedJars() {}

  static String join(String... paths) {
    return String.join(File.pathSeparator, paths);
  }

  private static String matching(String artifacts) {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(
            jar -> new File(jar).getName().matches("(" + artifacts + ")-\\d.*(?<!-tests)\\.jar"))
        .collect(joining(File.pathSeparator));
  }
}
