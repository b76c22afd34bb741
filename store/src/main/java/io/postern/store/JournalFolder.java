package io.postern.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BooleanSupplier;

/**
 * The locked folder: its manifest and its segments. The opening thread owns it and then the journal
 * thread; any thread may find and delete segments.
 */
final class JournalFolder implements Closeable {
  final Path root;
  final Disk disk;
  final boolean isSafeToMap;
  final ReserveFile reserve;
  final IoRetry retry;

  private final FolderLock lock;
  private final NavigableMap<Integer, Segment> segments = new ConcurrentSkipListMap<>();
  private Manifest manifest;

  private JournalFolder(
      Path root, Disk disk, JournalSizes sizes, BooleanSupplier pause, FolderLock lock)
      throws IOException {
    this.root = root;
    this.disk = disk;
    this.lock = lock;
    isSafeToMap = disk.isSafeToMap(root);
    reserve = new ReserveFile(root, disk, sizes);
    retry = new IoRetry(root, reserve, pause);
    Path file = root.resolve(Manifest.FILE);
    Manifest found = Manifest.read(file);
    if (found == null && !numbersOnDisk().isEmpty()) {
      throw new DamagedJournalException(file, "is missing or blank");
    }
    manifest = found == null ? Manifest.fresh() : found;
  }

  /** {@code pause} waits a moment for space or descriptors, and says whether to try again. */
  static JournalFolder open(Path path, Disk disk, JournalSizes sizes, BooleanSupplier pause)
      throws IOException {
    Path root = path.toAbsolutePath().normalize();
    FolderLock lock;
    try {
      create(root, disk);
      lock = FolderLock.acquire(root);
    } catch (FileSystemException e) {
      throw new IOException(
          "Cannot keep a journal in "
              + root
              + " ("
              + e
              + "). Choose a folder that you can write to.",
          e);
    }
    try {
      return new JournalFolder(root, disk, sizes, pause, lock);
    } catch (IOException | RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  /** Creates a folder and its parents, and syncs their names. */
  static void create(Path folder, Disk disk) throws IOException {
    Path parent = folder.getParent();
    if (parent != null && !Files.isDirectory(folder)) {
      create(parent, disk);
      Files.createDirectories(folder);
      disk.forceFolder(parent);
    }
  }

  Manifest manifest() {
    return manifest;
  }

  /** Each attempt writes the whole manifest, so none depends on a sync that failed. */
  void save(Manifest next) throws IOException {
    Path file = root.resolve(Manifest.FILE);
    retry.write(
        () -> {
          try (FileChannel channel = Disk.openForWriting(file)) {
            disk.write(channel, next.encode(), 0);
            disk.force(file, channel);
          }
        });
    manifest = next;
  }

  /** Syncs the directory entries of this folder or of a segment's. */
  void forceNames(Path folder) throws IOException {
    retry.write(() -> disk.forceFolder(folder));
  }

  /** The kept segments, by number. */
  NavigableMap<Integer, Segment> segments() {
    return segments;
  }

  long keptBytes() {
    long bytes = 0;
    for (Segment segment : segments.values()) {
      bytes += segment.end().offset();
    }
    return bytes;
  }

  Segment newSegment(int number) {
    return new Segment(root, manifest.id(), number);
  }

  NavigableSet<Integer> numbersOnDisk() throws IOException {
    return numbersIn(root);
  }

  /** The segments that have a file, whatever the manifest says. It needs no lock. */
  static NavigableSet<Integer> numbersWithFiles(Path root) throws IOException {
    NavigableSet<Integer> numbers = numbersIn(root);
    // A file that cannot be accessed counts as present, so that opening it reports the cause.
    numbers.removeIf(number -> Files.notExists(new Segment(root, 0, number).file));
    return numbers;
  }

  private static NavigableSet<Integer> numbersIn(Path root) throws IOException {
    NavigableSet<Integer> numbers = new TreeSet<>();
    try (DirectoryStream<Path> children = Files.newDirectoryStream(root)) {
      for (Path child : children) {
        String name = child.getFileName().toString();
        if (name.matches("[0-9]{10}") && Long.parseLong(name) <= Integer.MAX_VALUE) {
          numbers.add(Integer.valueOf(name));
        }
      }
    }
    return numbers;
  }

  boolean needsTrimming(Segment segment) throws IOException {
    return Files.size(segment.file) > segment.end().fileOffset()
        || Files.exists(segment.metadataFile);
  }

  /**
   * Gives back the space after a finished segment's last valid entry, and Chronicle's lock file.
   */
  void trim(Segment segment) throws IOException {
    retry.write(
        () -> {
          disk.delete(segment.metadataFile);
          try (FileChannel channel = FileChannel.open(segment.file, StandardOpenOption.WRITE)) {
            disk.truncate(channel, segment.end().fileOffset());
          }
        });
  }

  /** Deletes a segment that the manifest on disk does not list. */
  void delete(Segment segment) throws IOException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(segment.folder)) {
      for (Path file : files) {
        disk.delete(file);
      }
    }
    disk.delete(segment.folder);
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
