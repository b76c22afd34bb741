package io.postern.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** A folder with all that it holds. Links are not followed. */
public final class FileTree {
  private FileTree() {}

  /** Each folder comes after what it holds. */
  static List<Path> contents(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.sorted(Comparator.reverseOrder()).toList();
    }
  }

  /** Renames a folder, and syncs the names on both sides. */
  public static void move(Path folder, Path target) throws IOException {
    Files.move(folder, target, StandardCopyOption.ATOMIC_MOVE);
    for (Path path : List.of(target, folder)) {
      new Disk().forceFolder(Objects.requireNonNull(path.toAbsolutePath().getParent()));
    }
  }

  /** Creates a folder if need be, and keeps other users of it out until the result is closed. */
  public static Closeable lock(Path folder) throws IOException {
    JournalFolder.create(folder, new Disk());
    return FolderLock.acquire(folder);
  }

  public static void delete(Path folder) throws IOException {
    for (Path path : contents(folder)) {
      Files.delete(path);
    }
  }
}
