package io.postern.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * A replica's Raft log: entries by index, synced and checksummed. Unlike the journal, its tail can
 * be truncated. One thread at a time changes it, and any may read. A change is on disk when it
 * returns, and waits while the disk is full. After a failed change the log must be closed.
 */
public final class EntryLog implements Closeable {
  private static final long MAX_FILE_BYTES = 16 << 20;

  private final Path folder;
  private final Disk disk;
  private final JournalSizes sizes;
  private final ReserveFile reserve;
  private final IoRetry retry;
  private final NewestFileMark newestMark;

  /** By first index. Each begins where the one before it ends, and there is always one. */
  private final NavigableMap<Long, EntryLogFile> files = new ConcurrentSkipListMap<>();

  private long fileBytes;
  private volatile long firstIndex;
  private volatile long lastIndex;

  private EntryLog(Path folder, Disk disk, JournalSizes sizes, SpaceWait space) {
    this.folder = folder;
    this.disk = disk;
    this.sizes = sizes;
    reserve = new ReserveFile(folder, disk, sizes);
    retry = new IoRetry(folder, reserve, space::pause);
    newestMark = new NewestFileMark(folder, disk);
  }

  /**
   * Opens or creates a log, and drops a torn tail. The caller keeps other processes out.
   *
   * @throws IOException if an entry that had been synced is damaged or missing
   */
  public static EntryLog open(Path folder) throws IOException {
    return open(folder, new SpaceWait());
  }

  /** The same, with a way to end any wait for disk space, even one during this call. */
  public static EntryLog open(Path folder, SpaceWait space) throws IOException {
    return open(folder, new Disk(), JournalSizes.STANDARD, space);
  }

  static EntryLog open(Path folder, Disk disk, JournalSizes sizes, SpaceWait space)
      throws IOException {
    Path root = folder.toAbsolutePath().normalize();
    JournalFolder.create(root, disk);
    EntryLog log = new EntryLog(root, disk, sizes, space);
    try {
      log.recover();
      return log;
    } catch (IOException | RuntimeException e) {
      log.close();
      throw e;
    }
  }

  private void recover() throws IOException {
    NavigableSet<Long> firstIndexes = new TreeSet<>();
    try (DirectoryStream<Path> paths = Files.newDirectoryStream(folder, EntryLogFile.GLOB)) {
      paths.forEach(path -> firstIndexes.add(EntryLogFile.firstIndexOf(path)));
    }
    newestMark.check(firstIndexes);
    for (long first : firstIndexes) {
      EntryLogFile file = new EntryLogFile(folder, first, disk, retry);
      files.put(first, file);
      file.recover(firstIndexes.higher(first));
    }
    if (files.isEmpty()) {
      startFile(1);
    }
    // The process may have died between creating a file and syncing its name.
    retry.write(() -> disk.forceFolder(folder));
    retry.write(() -> newestMark.set(files.lastKey()));
    firstIndex = files.firstKey();
    lastIndex = newest().lastIndex();
    fitToDisk();
  }

  /** The index of the oldest entry. After a restart, purged entries may be back. */
  public long firstIndex() {
    return firstIndex;
  }

  /** The index of the newest entry, or {@link #firstIndex} less one if there is none. */
  public long lastIndex() {
    return lastIndex;
  }

  /** Adds entries, with one sync. The first must follow {@link #lastIndex}. */
  public void append(long index, List<byte[]> entries) throws IOException {
    if (index != lastIndex + 1) {
      throw new IllegalArgumentException("Entry " + index + " cannot follow " + lastIndex + ".");
    }
    if (newest().bytes() >= fileBytes && newest().lastIndex() >= newest().firstIndex) {
      startFile(index);
      fitToDisk();
    }
    newest().append(entries, Math.min(sizes.blockBytes(), fileBytes));
    lastIndex = newest().lastIndex();
  }

  /** The entry at an index, or null if the log does not have it. */
  public byte @Nullable [] read(long index) throws IOException {
    Map.Entry<Long, EntryLogFile> file = files.floorEntry(index);
    return file == null || index < firstIndex ? null : file.getValue().read(index);
  }

  /** Purges the entries before an index. */
  public void truncatePrefix(long firstKept) throws IOException {
    if (firstKept > lastIndex + 1) {
      reset(firstKept);
      return;
    }
    firstIndex = Math.max(firstIndex, firstKept);
    for (EntryLogFile file : List.copyOf(files.headMap(files.floorKey(firstIndex)).values())) {
      delete(file);
    }
  }

  /** Drops the entries after an index. */
  public void truncateSuffix(long lastKept) throws IOException {
    if (lastKept < firstIndex - 1) {
      reset(lastKept + 1);
    } else if (lastKept < lastIndex) {
      lastIndex = lastKept;
      while (files.lastKey() > lastKept + 1) {
        deleteNewest();
      }
      newest().truncateAfter(lastKept);
    }
  }

  /** Drops every entry. The next will have this index. */
  public void reset(long nextIndex) throws IOException {
    while (!files.isEmpty()) {
      deleteNewest();
    }
    startFile(nextIndex);
    firstIndex = nextIndex;
    lastIndex = nextIndex - 1;
  }

  private EntryLogFile newest() {
    return files.lastEntry().getValue();
  }

  private void startFile(long first) throws IOException {
    retry.write(() -> files.put(first, new EntryLogFile(folder, first, disk, retry)));
    newest().writeHeader();
    retry.write(() -> disk.forceFolder(folder));
    retry.write(() -> newestMark.set(first));
  }

  private void deleteNewest() throws IOException {
    long before = Objects.requireNonNullElse(files.lowerKey(files.lastKey()), NewestFileMark.NONE);
    retry.write(() -> newestMark.set(before));
    retry.write(() -> disk.forceFolder(folder));
    delete(newest());
  }

  /** Each deletion is synced, or a power cut could leave a gap between the files. */
  private void delete(EntryLogFile file) throws IOException {
    files.remove(file.firstIndex);
    file.close();
    disk.delete(file.path);
    retry.write(() -> disk.forceFolder(folder));
  }

  private void fitToDisk() {
    long keptBytes = files.values().stream().mapToLong(EntryLogFile::bytes).sum();
    fileBytes = Math.min(MAX_FILE_BYTES, sizes.segmentBytesOn(reserve.freeBytes()));
    reserve.growFor(keptBytes);
  }

  @Override
  public void close() throws IOException {

    for (EntryLogFile file : files.values()) {
      file.close();
    }
  }
}
