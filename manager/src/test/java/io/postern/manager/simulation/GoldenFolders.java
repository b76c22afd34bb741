package io.postern.manager.simulation;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Stored data folders, which a test copies because opening one changes it. */
final class GoldenFolders {
  private GoldenFolders() {}

  static Path copy(Path golden, Path copy) throws IOException {
    try (Stream<Path> paths = Files.walk(golden)) {
      for (Path path : paths.toList()) {
        Files.copy(path, copy.resolve(golden.relativize(path)));
      }
    }
    return copy;
  }
}
