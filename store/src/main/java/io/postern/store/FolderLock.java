package io.postern.store;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives one journal exclusive use of a folder, until the lock is closed or its process dies.
 *
 * <p>The operating system's lock is not enough. POSIX drops it when the process closes any
 * descriptor of the file, as it does after reading its own folder. So the file also names its
 * holder, and a system property, which every class loader sees, keeps this JVM from opening it
 * twice.
 */
final class FolderLock implements Closeable {
  static final String FILE = "lock";

  private static final Logger LOG = LoggerFactory.getLogger(FolderLock.class);
  private static final String THIS_PROCESS = "another queue manager in this process";
  private static final Path PROCESSES = Path.of("/proc");

  /** The locked byte lies beyond the content, because Windows lets nobody read a locked range. */
  private static final int CONTENT_BYTES = 256;

  private final Path file;
  private final FileChannel channel;
  private boolean held;

  private FolderLock(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  static FolderLock acquire(Path folder) throws IOException {
    Path file = folder.toRealPath().resolve(FILE);
    if (System.getProperties().putIfAbsent(property(file), "held") != null) {
      throw locked(file, THIS_PROCESS);
    }
    FolderLock lock = null;
    try {
      lock = new FolderLock(file, Disk.openForWriting(file));
      lock.take();
      return lock;
    } catch (IOException | RuntimeException e) {
      System.clearProperty(property(file));
      if (lock != null) {
        lock.channel.close();
      }
      throw e;
    }
  }

  static String holder(Path folder) throws IOException {
    try {
      return Files.readString(folder.resolve(FILE), StandardCharsets.ISO_8859_1);
    } catch (NoSuchFileException neverLocked) {
      return "";
    }
  }

  private static String property(Path file) {
    return "io.postern.lock:" + file;
  }

  private void take() throws IOException {
    try {
      if (channel.tryLock(CONTENT_BYTES, 1, false) == null || namesLiveHolder()) {
        throw locked(file, "another process");
      }
    } catch (OverlappingFileLockException e) {
      throw locked(file, THIS_PROCESS);
    }
    held = true;
    String content = ("%-" + CONTENT_BYTES + "s").formatted(describe(ProcessHandle.current()));
    try {
      channel.write(StandardCharsets.US_ASCII.encode(content), 0);
    } catch (IOException diskFull) {
      LOG.warn("Cannot name this process in {}: {}", file, diskFull.toString());
    }
  }

  private boolean namesLiveHolder() throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(CONTENT_BYTES);
    channel.read(bytes, 0);
    String content = StandardCharsets.US_ASCII.decode(bytes.flip()).toString().strip();
    if (!content.matches("[0-9]{1,18} .*")) {
      return false;
    }
    long pid = Long.parseLong(content.substring(0, content.indexOf(' ')));
    if (pid == ProcessHandle.current().pid()) {
      return false;
    }
    if (Files.isDirectory(PROCESSES.resolve("self/fd"))) {
      return hasFileOpen(pid);
    }
    Optional<ProcessHandle> process = ProcessHandle.of(pid);
    return process.isPresent() && describe(process.get()).equals(content);
  }

  /** On Linux, /proc is exact, despite clock steps, reused process ids or a moved folder. */
  private boolean hasFileOpen(long pid) {
    try (Stream<Path> descriptors = Files.list(PROCESSES.resolve(pid + "/fd"))) {
      return descriptors.anyMatch(this::isThisFile);
    } catch (IOException | UncheckedIOException gone) {
      return false;
    }
  }

  private boolean isThisFile(Path descriptor) {
    try {
      return Files.isSameFile(descriptor, file);
    } catch (IOException closed) {
      return false;
    }
  }

  /** The start time detects a reused process id, and the file key detects a copied lock file. */
  private String describe(ProcessHandle process) throws IOException {
    long startMs = process.info().startInstant().map(Instant::toEpochMilli).orElse(0L);
    Object key = Files.readAttributes(file, BasicFileAttributes.class).fileKey();
    return process.pid() + " " + startMs + " " + key;
  }

  private static IOException locked(Path file, String holder) {
    return new FolderInUseException(
        "The data folder is in use: %s is locked by %s. Stop that one, or choose another folder."
            .formatted(file, holder));
  }

  @Override
  public void close() throws IOException {
    if (!held) {
      return;
    }
    held = false;
    try (channel) {
      if (channel.isOpen()) {
        channel.truncate(0);
      }
    } finally {
      System.clearProperty(property(file));
    }
  }
}
