package io.postern.server.migration;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/**
 * Loads another provider's client apart from Postern, so that each has its own Netty and the like.
 * They share the JMS interfaces, and the log.
 */
final class ProviderClassLoader extends URLClassLoader {
  private ProviderClassLoader(List<URL> entries) {
    super("bridged-provider", entries.toArray(URL[]::new), getPlatformClassLoader());
  }

  /** A folder stands for its classes and its jars, with or without a closing asterisk. */
  static ClassLoader of(String classPath) throws IOException {
    List<URL> entries = new ArrayList<>();
    for (String entry : classPath.split(File.pathSeparator, -1)) {
      if (!entry.isBlank()) {
        for (Path path : expand(Path.of(entry.replaceFirst("\\*$", "")).toRealPath())) {
          entries.add(path.toUri().toURL());
        }
      }
    }
    return new ProviderClassLoader(entries);
  }

  private static Iterable<Path> expand(Path entry) throws IOException {
    TreeSet<Path> paths = new TreeSet<>();
    paths.add(entry);
    if (Files.isDirectory(entry)) {
      try (DirectoryStream<Path> jars = Files.newDirectoryStream(entry, "*.{jar,JAR}")) {
        jars.forEach(paths::add);
      }
    }
    return paths;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    return name.startsWith("jakarta.jms.") || name.startsWith("org.slf4j.")
        ? ProviderClassLoader.class.getClassLoader().loadClass(name)
        : super.loadClass(name, resolve);
  }
}
