package io.postern.server;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Class paths as an operator gives them: a folder stands for its classes and its jars. */
final class ClassPath {
  private ClassPath() {}

  /** Reads entries joined as in java's own class path, with or without a closing asterisk. */
  static List<URL> parse(String classPath) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String entry : classPath.split(File.pathSeparator, -1)) {
      if (!entry.isBlank()) {
        urls.addAll(of(Path.of(entry.replaceFirst("\\*$", "")).toRealPath()));
      }
    }
    return urls;
  }

  static List<URL> of(Path entry) throws IOException {
    List<URL> urls = new ArrayList<>(List.of(entry.toUri().toURL()));
    try (Stream<Path> files = Files.isDirectory(entry) ? Files.list(entry) : Stream.empty()) {
      for (Path file : files.sorted().toList()) {
        if (file.toString().toLowerCase(Locale.ROOT).endsWith(".jar")) {
          urls.add(file.toUri().toURL());
        }
      }
    }
    return urls;
  }
}
