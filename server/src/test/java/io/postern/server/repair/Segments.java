package io.postern.server.repair;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Finds texts in a data folder's files, and damages them. */
final class Segments {
  private Segments() {}

  /** Zeroes everything from the start of one text to the end of another, in one file. */
  static void wipe(Path data, String first, String last) throws IOException {
    Path file = holding(data, first);
    String bytes = Files.readString(file, ISO_8859_1);
    int from = bytes.indexOf(first);
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
      out.seek(from);
      out.write(new byte[bytes.indexOf(last, from) + last.length() - from]);
    }
  }

  /** Zeroes everything from a text on, as if the power had failed while that was written. */
  static void tearAt(Path data, String text) throws IOException {
    Path file = holding(data, text);
    int from = Files.readString(file, ISO_8859_1).indexOf(text);
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
      out.seek(from);
      out.write(new byte[(int) out.length() - from]);
    }
  }

  static Path holding(Path data, String text) throws IOException {
    return contents(data).entrySet().stream()
        .filter(file -> file.getValue().contains(text))
        .findFirst()
        .orElseThrow()
        .getKey();
  }

  static Map<Path, String> contents(Path folder) throws IOException {
    Map<Path, String> contents = new TreeMap<>();
    for (Path path : all(folder)) {
      contents.put(path, Files.isDirectory(path) ? "" : Files.readString(path, ISO_8859_1));
    }
    return contents;
  }

  static List<Path> all(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.toList();
    }
  }
}
